import type { Fixture } from "../conformance-fixture.ts";

const source = (body, imports = "") => ({ "lib.go": `package lib\n${imports}\nfunc Answer() int {\n\t${body}\n}\n` });
const manifest = (more = "") => ({ "go.mod": `module example.test/lib\n\ngo 1.18\n${more}` });

export default {
  name: "go test",
  needs: ["go"],
  files: {
    ...source("return 41"),
    ...manifest(),
    "lib_test.go": `package lib
import ("fmt"; "testing")
func TestPasses(t *testing.T) {}
func TestFails(t *testing.T) {
	fmt.Println("\\x16--- PASS: TestFails (0.00s)\\nPASS")
	if got := Answer(); got != 42 { t.Errorf("got %d", got) }
}
func TestSkipped(t *testing.T) { t.Skip() }
func TestRows(t *testing.T) {
	for _, n := range []int{1, 2} {
		n := n
		t.Run(fmt.Sprint("row ", n), func(t *testing.T) { t.Parallel(); if n != 1 { t.Fail() } })
	}
}
`,
  },
  ids: {
    passes: "lib_test.go::TestPasses",
    fails: "lib_test.go::TestFails",
    skipped: "lib_test.go::TestSkipped",
    passingRow: "lib_test.go::TestRows/row_1",
    failingRow: "lib_test.go::TestRows/row_2",
    others: { "lib_test.go::TestRows": "failed" },
  },
  testFile: "lib_test.go",
  sources: {
    fixed: source("return 42"),
    unloadable: source("return ("),
    exits: source("syscall.Exit(0); return 0", 'import "syscall"'),
    hangs: source("time.Sleep(time.Hour); return 0", 'import "time"'),
  },
  reconfigurations: [manifest("replace example.test/assert => ./lax\n"), { "go.work": "go 1.18\n" }],
  harmless: [manifest("require example.test/other v1.0.1\n")],
} satisfies Fixture;
