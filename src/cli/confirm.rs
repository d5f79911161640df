//! The question before a step that cannot be undone.

use std::io::{BufRead, BufReader, Read};

use clap::Args;

const LONGEST_ANSWER: u64 = 100;

#[derive(Debug, Args)]
pub struct Confirm {
    /// Go ahead without asking
    #[arg(short, long)]
    yes: bool,
}

impl Confirm {
    /// Fails unless the user agrees. When standard input carried a file, the terminal is asked.
    pub fn ask(&self, question: &str, stdin_is_input: bool) -> Result<(), String> {
        const NO_ANSWER: &str =
            "nobody answered, so nothing was done; run it in a terminal, or add --yes";
        if self.yes {
            return Ok(());
        }
        let source: Box<dyn Read> = match stdin_is_input {
            true => Box::new(std::fs::File::open("/dev/tty").map_err(|_| NO_ANSWER)?),
            false => Box::new(std::io::stdin()),
        };
        eprint!("{question} [y/N] ");
        let mut answer = String::new();
        match BufReader::new(source.take(LONGEST_ANSWER)).read_line(&mut answer) {
            Ok(0) | Err(_) => {
                eprintln!();
                Err(NO_ANSWER.to_owned())
            }
            Ok(_) if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") => Ok(()),
            Ok(_) => Err("the answer was not yes, so nothing was done".to_owned()),
        }
    }
}
