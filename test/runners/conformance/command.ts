import { commandSuite } from "../../../src/runners/script/command.ts";
import type { Fixture } from "../conformance-fixture.ts";

const source = (body) => ({ "lib.sh": `answer() {\n  ${body}\n}\n` });
const allPassing = '<testsuite><testcase classname="test_lib" name="fails"/></testsuite>';

export default {
  name: "command",
  needs: [],
  suiteOf: (base, workshop) => commandSuite({ command: "sh all.sh", junit: "out" }, base, workshop),
  files: {
    ...source("found=41"),
    "all.sh": "sh test_lib.sh\n",
    // A report of an earlier day, which must never count.
    "out/report.xml": allPassing,
    "out/older.xml": allPassing,
    "test_lib.sh": `. ./lib.sh
row() { printf '<testcase classname="test_lib" name="%s">%s</testcase>\\n' "$1" "$2"; }
same() { [ "$1" = "$2" ] || echo "<failure message='got $1'/>"; }
echo '${allPassing}'
answer
{
  echo '<testsuite>'
  row passes
  row fails "$(same $found 42)"
  row skipped '<skipped/>'
  for n in 1 2; do row "row[$n]" "$(same $n 1)"; done
  echo '</testsuite>'
} > out/report.xml
`,
  },
  ids: {
    passes: "test_lib::passes",
    fails: "test_lib::fails",
    skipped: "test_lib::skipped",
    passingRow: "test_lib::row[1]",
    failingRow: "test_lib::row[2]",
  },
  testFile: "test_lib.sh",
  sources: {
    fixed: source("found=42"),
    unloadable: source("if"),
    exits: source("exit 0"),
    hangs: source("sleep 3600"),
  },
  reconfigurations: [{ "all.sh": "true\n" }, { "test_lib.sh": "exit 0\n" }],
  cannot: ["select", "plant canaries", "time one test"],
} satisfies Fixture;
