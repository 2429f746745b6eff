// Joins the standard library's package through `go test -overlay`; hooks.ts says where it is called from.

package testing

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

const shimCanary = "TestThatMustFail"

// After this long, the tests before a failing one are too slow to be run again for every candidate.
const shimQuickStart = 300 * time.Millisecond

type shimState struct {
	sync.Mutex
	request map[string][]string
	// By the name of a top-level test.
	files, states map[string]string
	history       uint32
	began         time.Time
	exampleOutput string
}

// nil in a process that a test starts.
var shim = shimOpen()

func shimOpen() *shimState {
	if os.Getenv("PATCHWARDEN_SHIM") == "" {
		return nil
	}
	os.Unsetenv("PATCHWARDEN_SHIM")
	input, _ := io.ReadAll(os.Stdin)
	request := map[string][]string{}
	for _, line := range strings.Split(string(input), "\n") {
		if parts := strings.SplitN(line, " ", 2); len(parts) == 2 {
			request[parts[0]] = append(request[parts[0]], parts[1])
		}
	}
	if request["token"] == nil {
		return nil
	}
	syscall.CloseOnExec(3)
	return &shimState{request: request, files: map[string]string{}, states: map[string]string{}}
}

func shimRun(m *M) func() {
	if shim == nil {
		return func() {}
	}
	if shim.began.IsZero() {
		shim.began = time.Now()
		shim.choose(m)
	}
	return func() { shim.send(`"type":"end"`) }
}

func (s *shimState) choose(m *M) {
	wanted := map[string]bool{}
	for _, key := range []string{"file", "unit", "until", "skip"} {
		for _, value := range s.request[key] {
			wanted[key+" "+value] = true
		}
	}
	awaited := len(s.request["until"])
	keeps := func(name string, function any) bool {
		start := reflect.ValueOf(function).Pointer()
		file, _ := runtime.FuncForPC(start).FileLine(start)
		s.files[name] = filepath.Join(s.request["folder"][0], filepath.Base(file))
		id := s.id(name)
		isChosen := s.request["file"] == nil || wanted["file "+s.files[name]]
		if s.request["until"] != nil {
			isChosen = awaited > 0
		} else if s.request["unit"] != nil {
			isChosen = wanted["unit "+id]
		}
		if wanted["until "+id] {
			awaited--
		}
		return isChosen && !wanted["skip "+id]
	}
	m.tests = shimKeep(m.tests, func(one InternalTest) bool { return keeps(one.Name, one.F) })
	m.fuzzTargets = shimKeep(m.fuzzTargets, func(one InternalFuzzTarget) bool { return keeps(one.Name, one.Fn) })
	m.examples = shimKeep(m.examples, func(one InternalExample) bool { return keeps(one.Name, one.F) })
	if s.request["again"] != nil {
		for a, b := 0, len(m.tests)-1; a < b; a, b = a+1, b-1 {
			m.tests[a], m.tests[b] = m.tests[b], m.tests[a]
		}
		*count = 2
	}
	if s.request["glance"] == nil {
		m.tests = append(m.tests, InternalTest{shimCanary, s.canary})
	}
}

func shimKeep[Test any](tests []Test, keeps func(Test) bool) (kept []Test) {
	for _, test := range tests {
		if keeps(test) {
			kept = append(kept, test)
		}
	}
	return kept
}

// It fails apart from its parent and then takes that back, so that TestMain sees only the project's results.
func (s *shimState) canary(t *T) {
	parent := t.parent
	t.parent = nil
	t.Errorf("%d is not %d", 1, 2)
	s.send(`"type":"canary","file":%s,"outcome":"%s"`, shimQuote(s.request["folder"][0]), shimOutcome(&t.common))
	t.parent, t.failed = parent, false
}
