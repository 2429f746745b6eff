package testing

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// The root, the canary and the stand-in that synctest makes for a test are no tests of the project's.
func shimFollows(c *common) bool {
	return shim != nil && c.parent != nil && c.name != shimCanary && c.name != c.parent.name
}

func shimStart(c *common) {
	if shimFollows(c) && c.parent.parent == nil {
		shim.start(c.name)
	}
}

// A panic fails its own test, and spares the rest.
func shimRecover(c *common) {
	if shim == nil || c.parent == nil {
		return
	}
	if problem := recover(); problem != nil {
		c.Fail()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.output = append([]byte(shimPanic(problem)), c.output...)
		c.finished = true
	}
}

func shimResult(c *common) {
	if shimFollows(c) {
		c.mu.Lock()
		output := string(c.output)
		c.mu.Unlock()
		shim.result(c.name, shimOutcome(c), output, c.duration)
	}
}

func shimExample(example InternalExample, passed *bool) func() {
	if shim == nil {
		return func() {}
	}
	shim.start(example.Name)
	began := time.Now()
	return func() {
		outcome, message := "failed", fmt.Sprintf("got %q, want %q", shim.exampleOutput, example.Output)
		if problem := recover(); problem != nil {
			*passed, message = false, shimPanic(problem)
		} else if *passed {
			outcome = "passed"
		}
		shim.result(example.Name, outcome, message, time.Since(began))
	}
}

func shimExampleOutput(output string) {
	if shim != nil {
		shim.exampleOutput = output
	}
}

func shimOutcome(c *common) string {
	if c.Failed() {
		return "failed"
	} else if c.Skipped() {
		return "skipped"
	}
	return "passed"
}

func shimPanic(problem any) string {
	text := fmt.Sprintf("panic: %v", problem)
	for depth := 2; depth < 12; depth++ {
		if _, file, line, ok := runtime.Caller(depth); ok && !strings.Contains(file, "/src/runtime/") && !strings.Contains(file, "/src/testing/") {
			text += fmt.Sprintf(" at %s:%d", file, line)
		}
	}
	return text + "\n"
}

// A test's state is which tests ran before it.
func (s *shimState) start(name string) {
	s.Lock()
	if time.Since(s.began) < shimQuickStart {
		s.states[name] = fmt.Sprint(s.history)
	}
	for _, letter := range name {
		s.history = s.history*31 + uint32(letter)
	}
	s.Unlock()
	s.send(`"type":"start","test":%s`, s.name(name))
}

func (s *shimState) result(name, outcome, output string, duration time.Duration) {
	message := ""
	if outcome != "passed" {
		message = fmt.Sprintf("%.4000s", strings.Join(strings.Fields(output), " "))
	}
	s.Lock()
	state := s.states[name]
	s.Unlock()
	if outcome == "failed" && state != "" {
		s.send(`"type":"state","unit":%s,"digests":{"earlier":%s}`, shimQuote(s.id(name)), state)
	}
	s.send(`"type":"result","test":%s,"outcome":"%s","message":%s,"durationMs":%d`,
		s.name(name), outcome, shimQuote(message), duration.Milliseconds())
}

func (s *shimState) id(name string) string {
	return s.files[strings.Split(name, "/")[0]] + "::" + name
}

func (s *shimState) name(name string) string {
	top := strings.Split(name, "/")[0]
	return fmt.Sprintf(`{"kind":"test","id":%s,"file":%s,"unit":%[3]s,"family":%[3]s}`,
		shimQuote(s.id(name)), shimQuote(s.files[top]), shimQuote(s.id(top)))
}

func (s *shimState) send(format string, values ...any) {
	line := []byte(s.request["token"][0] + " {" + fmt.Sprintf(format, values...) + "}\n")
	s.Lock()
	defer s.Unlock()
	for len(line) > 0 {
		written, err := syscall.Write(3, line)
		if err == nil {
			line = line[written:]
		} else if err != syscall.EINTR && err != syscall.EAGAIN {
			return
		}
	}
}

func shimQuote(text string) string {
	var quoted strings.Builder
	for _, letter := range text {
		if letter < ' ' || letter == '"' || letter == '\\' {
			fmt.Fprintf(&quoted, `\u%04x`, letter)
		} else {
			quoted.WriteRune(letter)
		}
	}
	return `"` + quoted.String() + `"`
}
