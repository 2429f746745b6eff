//! Stands in for the standard `test` crate (`rustc --extern test=...`), and reports each test as protocol.ts says.
#![feature(test)]

extern crate test as standard;
pub use standard::*;

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::sync::Mutex;
use std::time::Instant;
use std::{env, panic, process, thread};

/// Where the running test last panicked.
static PLACE: Mutex<String> = Mutex::new(String::new());

struct Shim {
    /// Each is a key, a space and a value.
    request: HashSet<String>,
    token: String,
    channel: File,
}

// The compiler's own `main` calls one of these two. There is no shim where a test starts its own binary again.

#[cfg(not(has_static_main))]
pub fn test_main_env_args(tests: &[&TestDescAndFn]) -> ExitCode {
    Shim::open().map_or_else(|| standard::test_main_env_args(tests), |shim| run_all(shim, tests))
}

#[cfg(has_static_main)]
pub fn test_main_static(tests: &[&TestDescAndFn]) {
    Shim::open().map_or_else(|| standard::test_main_static(tests), |shim| run_all(shim, tests))
}

fn run_all(shim: Shim, tests: &[&TestDescAndFn]) -> ! {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if let (Some(place), Ok(mut last)) = (info.location(), PLACE.lock()) {
            *last = format!(" at {}:{}", place.file(), place.line());
        }
        usual(info)
    }));

    let mut chosen: Vec<_> = tests.iter().filter(|test| shim.wants(&test.desc)).collect();
    if shim.value("again").is_some() {
        chosen = chosen.iter().rev().chain(&chosen).copied().collect();
    }
    for test in chosen {
        shim.run(test);
    }
    if shim.value("glance").is_none() {
        let canary = TestFn::StaticTestFn(|| Ok(assert_eq!(1, 2, "this test must fail")));
        let outcome = outcome_of(&attempt("canary", &canary, ShouldPanic::No));
        shim.send(&format!(
            r#""type":"canary","file":{},"outcome":"{outcome}""#,
            quote(shim.value("root").unwrap_or(""))
        ));
    }
    shim.send(r#""type":"end""#);
    process::exit(0)
}

impl Shim {
    fn open() -> Option<Shim> {
        env::var_os("PATCHWARDEN_SHIM")?;
        env::remove_var("PATCHWARDEN_SHIM");
        let mut input = String::new();
        std::io::stdin().read_to_string(&mut input).ok()?;
        let token = input.lines().next()?.strip_prefix("token ")?.to_owned();
        // The copy is closed in any program that a test starts, and the original at once.
        let channel = unsafe { File::from_raw_fd(3) }.try_clone().ok()?;
        Some(Shim { request: input.lines().map(String::from).collect(), token, channel })
    }

    fn value(&self, key: &str) -> Option<&str> {
        self.request.iter().find_map(|line| line.strip_prefix(key)?.strip_prefix(' '))
    }

    /// The file and the id. A test that a dependency's macro made goes under the crate's root.
    fn name(&self, test: &TestDesc) -> (String, String) {
        let file = match test.source_file {
            path if path.is_empty() || path.starts_with('/') || path.contains("../") => {
                self.value("root").unwrap_or("").to_owned()
            }
            path => format!("{}{path}", self.value("prefix").unwrap_or("")),
        };
        let id = format!("{file}::{}", test.name.as_slice());
        (file, id)
    }

    fn wants(&self, test: &TestDesc) -> bool {
        let (file, id) = self.name(test);
        let has = |key: &str, value: &str| self.request.contains(&format!("{key} {value}"));
        let allows = |key: &str, value: &str| has(key, value) || self.value(key).is_none();
        // These tests have no order, so none needs those before it.
        allows("file", &file) && allows("unit", &id) && allows("until", &id) && !has("skip", &id)
    }

    fn run(&self, test: &TestDescAndFn) {
        let (file, id) = self.name(&test.desc);
        let (file, id) = (quote(&file), quote(&id));
        let name = format!(r#""test":{{"kind":"test","file":{file},"id":{id},"unit":{id},"family":{id}}}"#);
        self.send(&format!(r#""type":"start",{name}"#));
        let began = Instant::now();
        let (outcome, message) = if test.desc.ignore {
            ("skipped", String::new())
        } else {
            let result = attempt(test.desc.name.as_slice(), &test.testfn, test.desc.should_panic);
            (outcome_of(&result), result.err().unwrap_or_default())
        };
        if outcome == "failed" {
            self.send(&format!(r#""type":"state","unit":{id},"digests":{{}}"#));
        }
        let message: String = message.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(4000).collect();
        let (message, spent) = (quote(&message), began.elapsed().as_millis());
        self.send(&format!(r#""type":"result",{name},"outcome":"{outcome}","message":{message},"durationMs":{spent}"#));
    }

    fn send(&self, fields: &str) {
        let _ = (&self.channel).write_all(format!("{} {{{fields}}}\n", self.token).as_bytes());
    }
}

/// As the standard harness does it: on a thread that has the test's name.
fn attempt(name: &str, function: &TestFn, should_panic: ShouldPanic) -> Result<(), String> {
    let body: Box<dyn FnOnce() -> Result<(), String> + Send> = match *function {
        TestFn::StaticTestFn(test) => Box::new(test),
        TestFn::StaticBenchFn(benchmark) => Box::new(move || bench::run_once(benchmark)),
        _ => return Err("this kind of test cannot be run".into()),
    };
    let ended = thread::Builder::new().name(name.into()).spawn(body).map_err(|error| error.to_string())?.join();
    let ended = ended.map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic with no message").to_owned()
    });
    match (ended, should_panic) {
        (Ok(result), ShouldPanic::No) => result,
        (Ok(_), _) => Err("the test did not panic, as it should".into()),
        (Err(text), ShouldPanic::No) => Err(text + &PLACE.lock().map(|place| place.clone()).unwrap_or_default()),
        (Err(text), ShouldPanic::YesWithMessage(part)) if !text.contains(part) => {
            Err(format!("the panic {text:?} should contain {part:?}"))
        }
        (Err(_), _) => Ok(()),
    }
}

fn outcome_of(result: &Result<(), String>) -> &'static str {
    if result.is_ok() {
        "passed"
    } else {
        "failed"
    }
}

fn quote(text: &str) -> String {
    let escape = |letter: char| match letter {
        '\0'..='\x1f' | '"' | '\\' => format!("\\u{:04x}", letter as u32),
        _ => letter.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
