//! Has a container restart after a renewal, if its program reads its certificates only once.
//!
//! The command is wrapped in `restart.sh`, which needs no rights in the cluster. A liveness probe
//! would need none either, but the kubelet then runs the preStop hook. In Consul's chart that hook
//! deletes the ACL token, and only a new pod gets another.

use super::pod::Container;

const SCRIPT: &str = include_str!("restart.sh");
/// The script's `$0`, by which a wrapped command is known, whichever release wrapped it.
const SCRIPT_NAME: &str = "kms-issuer-restart";
/// Stands between the shell and the owner's command.
const WRAPPER: [&str; 3] = ["-c", SCRIPT, SCRIPT_NAME];

/// Those of Consul's images that have one of the programs below. Each also has `/bin/sh`.
const IMAGES: [&str; 5] = [
    "consul",
    "consul-enterprise",
    "consul-k8s",
    "consul-k8s-control-plane",
    "consul-api-gateway",
];

const READ_ONCE: [&str; 7] = [
    "consul-k8s inject-connect",
    "consul-k8s controller",
    "consul-k8s sync-catalog",
    "consul-k8s lifecycle-sidecar",
    "consul connect proxy",
    "consul snapshot agent",
    "consul-api-gateway server",
];

/// Wraps the command if it needs that. An error is a warning for the pod's owner.
pub fn wrap(container: &mut Container, pod_restarts_it: bool) -> Result<(), String> {
    let Some(program) = program_that_reads_once(container) else {
        return Ok(());
    };
    let obstacle = match shell_of(container) {
        _ if !pod_restarts_it => "the pod's restartPolicy is not Always",
        None => "its command does not show that the image has /bin/sh",
        Some(shell) => {
            let wrapper = std::iter::once(shell).chain(WRAPPER.map(str::to_owned));
            container.command.splice(..0, wrapper);
            return Ok(());
        }
    };
    Err(format!(
        "{program} reads its certificate only once, and kms-issuer cannot restart it, because \
         {obstacle}; change that, or replace the pod after each renewal"
    ))
}

/// Gives back the command as its owner wrote it.
pub fn unwrap(container: &mut Container) {
    let name = container.command.get(WRAPPER.len());
    if name.is_some_and(|name| name == SCRIPT_NAME) {
        container.command.drain(..=WRAPPER.len());
    }
}

fn program_that_reads_once(container: &Container) -> Option<&'static str> {
    // From 0.12 the sidecar runs the consul command, which reads the files afresh each time.
    if container.flag("-consul-binary").is_some() {
        return None;
    }
    // With no command, the arguments follow the entry point, after which Consul's images are named.
    let entry_point = container.command.is_empty().then(|| container.image_name());
    let words = container.words().flat_map(|word| word.split_whitespace());
    let words: Vec<_> = (entry_point.into_iter().chain(words))
        .filter(|word| *word != "\\")
        .map(program_name)
        .collect();
    READ_ONCE.into_iter().find(|program| {
        let call: Vec<_> = program.split(' ').collect();
        words.windows(call.len()).any(|window| window == call)
    })
}

/// A wrong guess would keep the container from starting, so its own shell comes first.
fn shell_of(container: &Container) -> Option<String> {
    let program = container.command.first()?;
    match program_name(program) {
        "sh" | "bash" => Some(program.clone()),
        name if name == "consul-k8s" || IMAGES.contains(&container.image_name()) => {
            Some("/bin/sh".to_owned())
        }
        _ => None,
    }
}

fn program_name(word: &str) -> &str {
    let file = word.rsplit('/').next().unwrap_or(word);
    file.trim_end_matches("-control-plane")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn container(image: &str, command: &[&str], args: &[&str]) -> Container {
        let owned = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
        Container {
            image: image.to_owned(),
            command: owned(command),
            args: owned(args),
            ..Container::default()
        }
    }

    #[test]
    fn only_programs_that_read_their_certificate_once_are_wrapped() {
        for (script, is_wrapped) in [
            ("consul-k8s-control-plane inject-connect \\\n  -x", true),
            ("consul-k8s-control-plane \\\n  controller", true),
            ("consul-k8s sync-catalog", true),
            ("consul-k8s lifecycle-sidecar -service-config s", true),
            ("exec /bin/consul snapshot agent", true),
            ("consul connect proxy -service web", true),
            ("consul-api-gateway server", true),
            ("consul-k8s lifecycle-sidecar -consul-binary consul", false),
            ("consul-k8s acl-init -component-name controller", false),
            ("consul connect envoy -mesh-gateway", false),
            ("controller", false),
        ] {
            let own = ["/bin/sh", "-ec", script];
            let mut found = container("mirror/any", &own, &[]);
            assert_eq!(wrap(&mut found, true), Ok(()), "{script}");
            assert_eq!(found.command != own, is_wrapped, "{script}");
            unwrap(&mut found);
            assert_eq!(found.command, own, "{script}");
        }
    }

    #[test]
    fn a_container_that_wrapping_could_break_is_left_alone_with_a_warning() {
        let (proxy, none) = (&["consul", "connect", "proxy"][..], &[][..]);
        let official = "registry:5000/hashicorp/consul:1.13.9";
        for (image, command, args, restarts, obstacle) in [
            (official, proxy, none, true, None),
            (official, proxy, none, false, Some("restartPolicy")),
            (official, none, &proxy[1..], true, Some("/bin/sh")),
            ("distroless", proxy, none, true, Some("/bin/sh")),
            ("team/consul-static:1", proxy, none, true, Some("/bin/sh")),
        ] {
            let mut found = container(image, command, args);
            let warning = wrap(&mut found, restarts).err().unwrap_or_default();
            assert!(warning.contains(obstacle.unwrap_or("")), "{warning}");
            assert_eq!(found.command == command, obstacle.is_some(), "{image}");
        }
    }

    #[test]
    fn a_script_is_wrapped_by_its_own_shell() {
        let own = ["/busybox/sh", "-c", "consul connect proxy"];
        let mut found = container("distroless:debug", &own, &[]);
        assert_eq!(wrap(&mut found, true), Ok(()));
        assert_eq!(found.command[..2], ["/busybox/sh", "-c"]);
        assert_eq!(found.command[4..], own);
    }

    /// The kubelet turns `$$` into `$`, and replaces `$(NAME)` if the container has that variable.
    #[test]
    fn the_kubelet_leaves_the_script_as_it_is() {
        assert!(!SCRIPT.contains("$$"));
        for rest in SCRIPT.split("$(").skip(1) {
            assert!(!rest.starts_with(char::is_uppercase), "{rest}");
        }
    }
}
