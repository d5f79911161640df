//! Edits addresses and flags in a container's command, which is often a shell script.
//!
//! Flags beat a script's `export`, which beats the container's environment, so setting the
//! environment is not enough. Callers pass only constants and port numbers into a script.

use super::pod::Container;

/// The host of `[scheme://]host[:port]`, in which the host may be a variable.
pub fn host_of(address: &str) -> Option<&str> {
    let schemes = ["http://", "https://"];
    let bare = schemes.iter().find_map(|s| address.strip_prefix(s));
    let bare = bare.unwrap_or(address);
    let host = match bare.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() => host,
        // A lone variable may stand for a whole address, port included.
        _ if bare.contains('$') => return None,
        _ => bare,
    };
    let is_ipv6 = host.starts_with('[') && host.ends_with(']');
    let fits = |c: char| c.is_ascii_alphanumeric() || "._-${}()".contains(c);
    let fits = |c: char| fits(c) || (is_ipv6 && "[]:".contains(c));
    (!host.is_empty() && host.chars().all(fits)).then_some(host)
}

/// The value of a line that is nothing but `export VARIABLE=value`.
fn exported<'a>(line: &'a str, variable: &str) -> Option<&'a str> {
    let assignment = line.trim().strip_prefix("export ")?;
    let value = assignment.strip_prefix(variable)?.strip_prefix('=')?;
    match value.strip_prefix('"') {
        Some(quoted) => quoted.strip_suffix('"').filter(|v| !v.contains('"')),
        None => Some(value).filter(|v| !v.contains([' ', ';', '\'', '"', '\\'])),
    }
}

pub fn exports(script: &str, variable: &str) -> bool {
    script.lines().any(|l| exported(l, variable).is_some())
}

/// The part of `word` that sets the flag, as `-flag` or `-flag=value`. Go also takes `--flag`.
fn find_flag<'a>(word: &'a str, flag: &str) -> Option<&'a str> {
    let mut tokens = word.split_whitespace().map(|token| {
        let one_dash = token.strip_prefix('-').filter(|rest| rest.starts_with('-'));
        one_dash.unwrap_or(token)
    });
    tokens.find(|token| token.split('=').next() == Some(flag))
}

/// The part of a script that reads `-flag value`, if it is certain where the value ends.
fn find_spaced_flag<'a>(script: &'a str, flag: &str) -> Option<&'a str> {
    let setting = &script[script.find(&format!("{flag} "))?..];
    let rest = setting[flag.len()..].trim_start_matches(' ');
    let value = rest.split([' ', '\t', '\n', ';']).next()?;
    let unquoted = value.strip_prefix('"').and_then(|v| v.strip_suffix('"'));
    let fits = |c: char| c.is_ascii_alphanumeric() || "._-/${}".contains(c);
    let is_plain = !value.is_empty() && unquoted.unwrap_or(value).chars().all(fits);
    is_plain.then(|| &setting[..setting.len() - rest.len() + value.len()])
}

/// Where a script calls a subcommand of consul-k8s: the offset just after the subcommand.
fn end_of_call(script: &str, subcommand: &str) -> Option<usize> {
    ["consul-k8s", "consul-k8s-control-plane"]
        .iter()
        .map(|program| format!("{program} {subcommand}"))
        .find_map(|call| Some(script.find(&call)? + call.len()))
}

impl Container {
    /// Gives each `export VARIABLE=…` the value that `rewrite` makes of the old one. Returns false
    /// if the variable is also assigned in a way that we cannot rewrite.
    pub fn rewrite_exports(
        &mut self,
        variable: &str,
        rewrite: impl Fn(&str) -> Option<String>,
    ) -> bool {
        let assignment = format!("{variable}=");
        let mut is_complete = true;
        for script in self.words_and_hooks_mut() {
            let lines = script.split_inclusive('\n').map(|line| {
                if let Some(value) = exported(line, variable).and_then(&rewrite) {
                    return line.replace(line.trim(), &format!("export {variable}=\"{value}\""));
                }
                is_complete &= !line.contains(&assignment) || line.trim_start().starts_with('#');
                line.to_owned()
            });
            *script = lines.collect();
        }
        is_complete
    }

    pub fn runs(&self, subcommand: &str) -> bool {
        self.words().any(|word| word == subcommand) || self.runs_in_script(subcommand)
    }

    pub fn runs_in_script(&self, subcommand: &str) -> bool {
        self.words().any(|w| end_of_call(w, subcommand).is_some())
    }

    /// The flag as it is written, with its value.
    pub fn flag(&self, flag: &str) -> Option<&str> {
        self.words().find_map(|word| find_flag(word, flag))
    }

    /// Returns whether the flag was there, in a form that can be replaced. What follows a bare
    /// flag is taken for its value, so this must not be called for a boolean that is written bare.
    pub fn replace_flag(&mut self, flag: &str, value: &str) -> bool {
        let mut words = self.command.iter_mut().chain(&mut self.args);
        let Some(word) = words.find(|word| find_flag(word, flag).is_some()) else {
            return false;
        };
        let old = find_flag(word, flag).filter(|old| old.contains('='));
        if let Some(old) = old.or_else(|| find_spaced_flag(word, flag)) {
            *word = word.replace(old, &format!("{flag}={value}"));
            return true;
        }
        let is_whole_argument = !word.contains(char::is_whitespace);
        let Some(next) = words.next().filter(|_| is_whole_argument) else {
            return false;
        };
        value.clone_into(next);
        true
    }

    /// Replaces the flag, or else adds it right after the subcommand. Returns false if it cannot.
    pub fn set_flag(&mut self, subcommand: &str, flag: &str, value: &str) -> bool {
        if self.flag(flag).is_some() {
            return self.replace_flag(flag, value);
        }
        let setting = format!("{flag}={value}");
        for words in [&mut self.command, &mut self.args] {
            if let Some(index) = words.iter().position(|word| word == subcommand) {
                words.insert(index + 1, setting);
                return true;
            }
            for script in words {
                if let Some(end) = end_of_call(script, subcommand) {
                    script.insert_str(end, &format!(" {setting}"));
                    return true;
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_found_only_where_the_port_is_certain() {
        for (address, host) in [
            ("${HOST_IP}:8500", Some("${HOST_IP}")),
            ("https://$(NODE_IP):8501", Some("$(NODE_IP)")),
            ("http://consul.infra.svc", Some("consul.infra.svc")),
            ("[fd00::1]:8500", Some("[fd00::1]")),
            ("$(ADDRESS)", None),
            ("${HOST_IP}:${PORT}", None),
            ("unix:///run/consul.sock", None),
            ("", None),
        ] {
            assert_eq!(host_of(address), host, "{address}");
        }
    }

    #[test]
    fn a_flag_is_replaced_where_its_value_is_certain() {
        for (words, expected) in [
            (&["run -p=1 -x"][..], Some(&["run -p=2 -x"][..])),
            (&["run --p=1"], Some(&["run --p=2"])),
            (&["run -p 1 \\\n -x"], Some(&["run -p=2 \\\n -x"])),
            (&["run -p  \"${P}\"; next"], Some(&["run -p=2; next"])),
            (&["run", "-p", "1", "-x"], Some(&["run", "-p", "2", "-x"])),
            (&["run -p $(cat port)", "sh"], None),
            (&["run -p \"a b\""], None),
            (&["run -p \\\n 1"], None),
            (&["run", "-p"], None),
            (&["run -port 1"], None),
        ] {
            let mut container = Container {
                command: words.iter().map(|word| word.to_string()).collect(),
                ..Container::default()
            };
            assert_eq!(
                container.replace_flag("-p", "2"),
                expected.is_some(),
                "{words:?}"
            );
            assert_eq!(container.command, expected.unwrap_or(words), "{words:?}");
        }
    }

    #[test]
    fn only_a_plain_export_is_rewritten() {
        for (script, expected, is_complete) in [
            ("export V=\"a\"\nrun\n", "export V=\"new\"\nrun\n", true),
            ("  export V=a\r\n", "  export V=\"new\"\r\n", true),
            ("# V=a\nrun", "# V=a\nrun", true),
            ("V=a run", "V=a run", false),
            ("export V=a; run", "export V=a; run", false),
            ("export V=\"a\" W=\"b\"", "export V=\"a\" W=\"b\"", false),
        ] {
            let mut container = Container {
                command: vec![script.to_owned()],
                ..Container::default()
            };
            let seen = container.rewrite_exports("V", |_| Some("new".to_owned()));
            assert_eq!(
                (container.command[0].as_str(), seen),
                (expected, is_complete),
                "{script}"
            );
        }
    }
}
