//! The library, shell completions, and output that goes to a pipe.

use std::process::Command;

use polywalk::Generator;

use crate::sandbox::{Outcome, Sandbox};

const SOURCE: &str = "class Share {\n    static int each(int total, int people) {\n        return total > 9 ? total / (people - 4) : 0;\n    }\n}\n";

#[test]
fn the_library_gives_what_the_command_gives() {
    let sandbox = Sandbox::new();
    sandbox.write("Share.java", SOURCE);
    sandbox.report("generate Share.java --seed 5");
    let generator = Generator::new(sandbox.path("Share.java").to_str().unwrap()).java_home(&sandbox.jdk).seed(5);
    let report = generator.class_path(sandbox.path("absent.jar")).out(sandbox.path("library")).run().unwrap();
    assert_eq!(report.to_json(), sandbox.read("report.json"));
    assert!(sandbox.written("library") == sandbox.written("polywalk-tests"));
    assert_eq!(report.files(), [sandbox.path("library/SharePolywalkTest.java")]);
    assert!(matches!(report.warnings(), [warning] if warning.contains("absent.jar")));
    let [finding] = report.findings() else { panic!("{report:?}") };
    assert_eq!(
        (finding.kind(), finding.class(), finding.method(), finding.line()),
        ("exception", "Share", "each", Some(3))
    );
    assert_eq!(finding.inputs()[1], "4");

    let error = Generator::new("Absent.java").java_home(&sandbox.jdk).run().unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("no file Absent.java"), "{error}");
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let sandbox = Sandbox::new();
    sandbox.write("completions", sandbox.run("completions bash").succeeds().stdout);
    let complete = |words: &str| {
        let script = format!(
            "source completions; COMP_WORDS=(polywalk {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _polywalk polywalk \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        let output = Command::new("bash").args(["-c", &script]).current_dir(sandbox.path("")).output().unwrap();
        Outcome::from(output).succeeds().stdout
    };
    assert_eq!(["gen", "generate --sha", "generate --solver mi"].map(complete), ["generate\n", "--shard\n", "mixed\n"]);
    for shell in ["zsh", "fish", "powershell"] {
        assert!(sandbox.run(&format!("completions {shell}")).succeeds().stdout.contains("fail-on-findings"));
    }
}

#[test]
fn a_pipe_gets_no_progress_and_no_colour() {
    let sandbox = Sandbox::new();
    sandbox.write("Share.java", SOURCE);
    let outcome = sandbox.run("generate Share.java").succeeds();
    assert_eq!(outcome.stderr, "");
    for text in [outcome.stdout, sandbox.run("--help").stdout, sandbox.run("generate --bogus").stderr] {
        assert!(!text.is_empty() && !text.contains(['\x1b', '\r']), "{text:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_goes_where_a_link_or_a_redirection_leads() {
    let sandbox = Sandbox::new();
    sandbox.write("Share.java", SOURCE);
    sandbox.write("kept/latest.json", "");
    std::os::unix::fs::symlink("kept/latest.json", sandbox.path("report.json")).unwrap();
    let report = sandbox.report("generate Share.java");
    assert!(sandbox.path("report.json").is_symlink() && sandbox.json("kept/latest.json") == report);

    let log = std::fs::File::create(sandbox.path("log")).unwrap();
    let output = sandbox.command("generate Share.java --out other --report /dev/fd/1").stdout(log).output().unwrap();
    Outcome::from(output).succeeds();
    assert!(sandbox.read("log").contains("Branches") && sandbox.read("log").ends_with(&sandbox.read("report.json")));
}

#[test]
fn no_color_wins_over_a_terminal_that_has_colours() {
    let sandbox = Sandbox::new();
    let is_coloured = |no_color: &str| {
        let output = sandbox.command("--help").env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output().unwrap();
        output.stdout.contains(&0x1b)
    };
    assert_eq!(["", "1"].map(is_coloured), [true, false]);
}
