//! Generates the command reference from the flags' help, and tries each example.

use std::fmt::Write;

use clap::{Arg, Command};

use super::CommandLine;
use crate::api::crds::tests::assert_file_is;

const OPENING: &str = "# Commands

<!-- Generated from src/cli by: UPDATE_GENERATED=1 cargo test cli:: -->

`kms-issuer` is one program. With a command, it is a tool for your own machine, and [also runs as `kubectl kms-issuer`](../how-to/install.md#install-the-command).
With none, it is the controller. In the controller's pod, a command takes the controller's flags as its defaults.

A command exits with 1 if it fails or finds a problem, and with 2 if its flags are wrong.
";

/// Every command below `parent`, with the words that run it.
fn commands(parent: &Command, path: &str) -> Vec<(String, Command)> {
    let own = parent.get_subcommands();
    let own = own.filter(|command| command.get_name() != "help");
    own.flat_map(|command| {
        let path = format!("{path} {}", command.get_name());
        let below = commands(command, &path);
        std::iter::once((path, command.clone())).chain(below)
    })
    .collect()
}

fn built() -> Command {
    let mut whole = CommandLine::described();
    whole.build();
    whole
}

fn examples(command: &Command) -> Vec<String> {
    let text = command.get_after_help().map(ToString::to_string);
    let text = text.unwrap_or_default();
    let lines = text.lines().filter_map(|line| line.strip_prefix("  "));
    lines.map(str::to_owned).collect()
}

fn row(flag: &Arg) -> String {
    let names = flag.get_short().map(|short| format!("-{short}, "));
    let mut meaning = flag.get_help().map(ToString::to_string).unwrap_or_default();
    if flag.get_action().takes_values() {
        let choices = flag.get_possible_values();
        let choices: Vec<_> = choices.iter().map(|one| one.get_name()).collect();
        if !choices.is_empty() && !flag.is_hide_possible_values_set() {
            write!(meaning, " [one of: {}]", choices.join(", ")).unwrap();
        }
        if let Some(default) = flag.get_default_values().first() {
            write!(meaning, " [default: {}]", default.display()).unwrap();
        }
    }
    if let Some(variable) = flag.get_env() {
        write!(meaning, " [variable: {}]", variable.display()).unwrap();
    }
    let meaning = meaning.replace('|', r"\|").replace('<', "&lt;");
    format!("| `{}{flag}` | {meaning} |\n", names.unwrap_or_default())
}

fn table(command: &Command) -> String {
    let flags = command.get_arguments().filter(|flag| !flag.is_hide_set());
    let flags = flags.filter(|flag| !["help", "version"].contains(&flag.get_id().as_str()));
    let rows: String = flags.map(row).collect();
    match rows.is_empty() {
        true => rows,
        false => format!("\n| Argument | Meaning |\n|---|---|\n{rows}"),
    }
}

#[test]
fn the_command_reference_is_what_the_flags_generate() {
    let whole = built();
    let mut page = OPENING.to_owned();
    for (path, command) in commands(&whole, "kms-issuer") {
        let about = command.get_about().unwrap();
        write!(page, "\n## {path}\n\n{about}.\n").unwrap();
        let examples = examples(&command);
        if !examples.is_empty() {
            write!(page, "\n```sh\n{}\n```\n", examples.join("\n")).unwrap();
        }
        if !command.has_subcommands() {
            page += &table(&command);
        }
    }
    write!(page, "\n## The controller\n{}", table(&whole)).unwrap();
    assert_file_is("docs/reference/commands.md", &page);
}

/// As a shell splits a line, up to its first pipe, redirection or comment.
fn words(line: &str) -> Vec<String> {
    let word = regex_lite::Regex::new(r#"(?:'[^']*'|"[^"]*"|\S)+"#).unwrap();
    let words = word.find_iter(line).map(|word| word.as_str());
    let words = words.take_while(|word| !word.starts_with(['|', '>', '<', '#']));
    words.map(|word| word.replace(['\'', '"'], "")).collect()
}

#[test]
fn each_command_has_an_example_and_each_example_is_accepted() {
    for (path, command) in commands(&built(), "kms-issuer") {
        let mut examples = examples(&command);
        examples.retain(|line| line.starts_with("kms-issuer "));
        assert!(command.has_subcommands() || !examples.is_empty(), "{path}");
        for line in examples {
            let parsed = CommandLine::described().try_get_matches_from(words(&line));
            assert!(parsed.is_ok(), "{line}: {}", parsed.unwrap_err());
        }
    }
}

#[test]
fn help_shows_only_the_flags_that_its_command_reads() {
    for (name, flag, is_shown) in [
        ("certificates", "--context", true),
        ("certificates", "--kms-timeout", false),
        ("certificates", "--enable-approved-check", false),
        ("check", "--kms-timeout", true),
        ("check", "--leader-elect", false),
        ("crds", "--kubeconfig", false),
    ] {
        let asked = CommandLine::described().try_get_matches_from(["kms-issuer", name, "-h"]);
        let help = asked.unwrap_err().to_string();
        assert_eq!(help.contains(flag), is_shown, "{name} {flag}");
    }
}
