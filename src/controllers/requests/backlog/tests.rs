use std::iter::from_fn;

use proptest::prelude::*;

use super::*;
use crate::api::GROUP;
use crate::api::id::Kind;
use crate::api::request::{IssuerRef, RequestObject, RequestSpec};
use crate::authority::request::{Task, triage};
use crate::pki::csr::{CSR_LABEL, UncheckedCsr};
use crate::pki::pem;

const MIB: usize = 1024 * 1024;

/// `path` is `namespace/issuer/name`, and serves as the UID. The CSR has the usual size.
fn request(path: &str, version: u32) -> Request {
    sized(path, version, 940)
}

fn sized(path: &str, version: u32, csr_bytes: usize) -> Request {
    let parts: Vec<_> = path.split('/').map(str::to_owned).collect();
    let [namespace, issuer, name] = parts.try_into().unwrap();
    let object = RequestObject {
        metadata: kube::api::ObjectMeta {
            namespace: Some(namespace),
            name: Some(name),
            uid: Some(path.to_owned()),
            resource_version: Some(version.to_string()),
            ..Default::default()
        },
        spec: Some(RequestSpec {
            issuer_ref: IssuerRef {
                group: GROUP.to_owned(),
                kind: "KMSClusterIssuer".to_owned(),
                name: issuer,
            },
            ..RequestSpec::default()
        }),
        status: None,
    };
    let mut request = triage(RequestKind::CertManager, object, false).unwrap();
    if let Task::Sign(approved) = &mut request.task {
        let pem = pem::encode(CSR_LABEL, &vec![0; csr_bytes]);
        approved.input = crate::signer::Input::Csr(UncheckedCsr::from_pem(pem.as_bytes()));
    }
    request
}

fn ca() -> Id {
    Id::new(Kind::ClusterIssuer, None, "ca")
}

impl Backlog {
    /// Each `#` in the path stands for a running number.
    fn fill(&mut self, path: &str, count: usize, csr_bytes: usize) {
        for index in 0..count {
            self.put(sized(&path.replace('#', &index.to_string()), 1, csr_bytes));
            self.keep_to_bound();
        }
    }

    fn start_all(&mut self) -> Vec<Job> {
        from_fn(|| self.start()).collect()
    }

    fn end(&mut self, job: Job, requeue: Requeue, has_written: bool) {
        let outcome = Outcome {
            has_written,
            ..Outcome::of(job, requeue)
        };
        self.finish(outcome, Instant::now());
    }

    /// Ends every job in the same way until none starts, and returns how many there were.
    fn drain(&mut self, requeue: Requeue, has_written: bool) -> usize {
        let one = || self.start().map(|job| self.end(job, requeue, has_written));
        from_fn(one).count()
    }
}

fn running_one() -> (Backlog, Job) {
    let mut backlog = Backlog::default();
    backlog.put(request("team/ca/a", 1));
    let job = backlog.start().unwrap();
    (backlog, job)
}

#[test]
fn a_change_to_any_issuer_wakes_the_waiting_and_the_running() {
    let (mut backlog, running) = running_one();
    backlog.put(request("team/missing/b", 1));
    assert_eq!(backlog.drain(Requeue::AwaitIssuer, false), 1);
    backlog.any_issuer_changed();
    backlog.end(running, Requeue::AwaitIssuer, false);
    assert_eq!(backlog.drain(Requeue::AwaitIssuer, false), 2);
}

#[test]
fn a_newcomer_starts_at_once_whatever_hangs_beside_it() {
    for (crowd, newcomer) in [
        ("busy/ca/#", "busy/other/new"),
        ("busy/ca/#", "quiet/ca/new"),
        ("busy/ca#/#", "quiet/other/new"),
        ("team#/ca/#", "quiet/other/new"),
    ] {
        let mut backlog = Backlog::default();
        backlog.fill(crowd, 1000, 940);
        assert!((64..=128).contains(&backlog.start_all().len()), "{crowd}");
        backlog.put(request(newcomer, 1));
        let started = backlog.start().unwrap();
        assert_eq!(started.request.name, "new", "{crowd} {newcomer}");
    }
}

#[test]
fn a_write_that_a_restore_undid_is_made_again_but_not_one_that_a_list_only_lags() {
    for (is_written_before_the_list, expected) in [(true, 1), (false, 0)] {
        let (mut backlog, job) = running_one();
        if is_written_before_the_list {
            backlog.end(job, Requeue::AwaitWatch, true);
            backlog.begin_list(RequestKind::CertManager);
        } else {
            backlog.begin_list(RequestKind::CertManager);
            backlog.end(job, Requeue::AwaitWatch, true);
        }
        backlog.put(request("team/ca/a", 1));
        assert_eq!(backlog.start_all().len(), expected);
    }
}

#[test]
fn a_late_namespace_gets_an_even_share() {
    for crowd in ["busy/ca/#", "busy/missing#/#"] {
        let mut backlog = Backlog::default();
        backlog.fill(crowd, 2000, 940);
        let mut running = std::collections::VecDeque::from(backlog.start_all());
        backlog.fill("late/ca/#", 1000, 940);
        let mut late = 0;
        for _ in 0..1000 {
            running.extend(backlog.start_all());
            let job = running.pop_front().unwrap();
            late += usize::from(job.request.namespace.as_deref() == Some("late"));
            backlog.end(job, Requeue::AwaitWatch, true);
        }
        assert!((280..=520).contains(&late), "{crowd}: {late}");
    }
}

#[test]
fn a_busy_issuer_starts_its_requests_in_bursts_and_a_newcomer_waits_for_none() {
    let mut backlog = Backlog::default();
    backlog.fill("busy/ca/#", 1000, 940);
    let mut running = backlog.start_all();
    let mut bursts = Vec::new();
    for ended in 1..=40 {
        backlog.end(running.remove(0), Requeue::AwaitWatch, true);
        let started = backlog.start_all();
        bursts.extend((!started.is_empty()).then_some((ended, started.len())));
        running.extend(started);
    }
    assert_eq!(bursts, [(16, 16), (32, 16)]);

    backlog.put(request("quiet/ca/new", 1));
    assert_eq!(backlog.start().unwrap().request.name, "new");
}

#[test]
fn few_large_requests_run_at_once() {
    let mut backlog = Backlog::default();
    backlog.fill("team/ca#/#", 100, 190_000);
    assert_eq!(backlog.start_all().len(), 6);
}

#[test]
fn a_list_of_certificate_requests_slows_signing_until_it_ends() {
    let mut backlog = Backlog::default();
    backlog.begin_list(RequestKind::CertManager);
    backlog.fill("team/ca/#", 1000, 940);
    backlog.end_list(RequestKind::Kubernetes);
    assert_eq!(backlog.start_all().len(), 4);
    backlog.end_list(RequestKind::CertManager);
    backlog.begin_list(RequestKind::Kubernetes);
    assert_eq!(backlog.start_all().len(), 60);
}

#[test]
fn only_the_largest_lane_gives_way() {
    let mut backlog = Backlog::default();
    backlog.fill("big/missing/#", 2000, 35_000);
    backlog.fill("big/ca/small#", 100, 940);
    backlog.fill("other/ca/small#", 1000, 940);
    assert!(backlog.entries.bytes() <= 20 * MIB);
    assert_eq!(backlog.len(), 3100);
    let mut small = 0;
    while let Some(job) = backlog.start() {
        small += usize::from(job.request.name.starts_with("small"));
        backlog.end(job, Requeue::AwaitWatch, true);
    }
    assert_eq!(small, 1100);
}

#[test]
fn requests_that_cannot_be_signed_now_give_way_to_a_new_one() {
    let mut backlog = Backlog::default();
    backlog.fill("team/ca/#", 1000, 35_000);
    backlog.drain(Requeue::AwaitIssuer, true);
    backlog.fill("team/ca/new#", 10, 35_000);
    assert_eq!(backlog.drain(Requeue::AwaitWatch, true), 10);
}

#[test]
fn the_manuals_number_of_ordinary_requests_needs_no_second_list() {
    let mut backlog = Backlog::default();
    // An RSA-2048 CSR with one name.
    backlog.fill("team/ca/a-certificate-request-#", 12_000, 660);
    assert_eq!(backlog.drain(Requeue::AwaitWatch, true), 12_000);
}

#[test]
fn requests_beyond_the_bound_are_counted_and_listed_again() {
    let (mut backlog, minute) = (Backlog::default(), Duration::from_mins(1));
    let path = format!("big/ca/{}#", "x".repeat(8000));
    backlog.fill(&path, 2000, 0);
    backlog.fill("other/ca/#", 100, 940);
    assert!(backlog.entries.bytes() <= 20 * MIB);
    assert_eq!(backlog.len(), 2100);
    assert!(!backlog.wants_list(minute) && backlog.wants_list(10 * minute));

    let mut served = BTreeSet::new();
    let mut serve = |backlog: &mut Backlog| {
        while let Some(job) = backlog.start() {
            let uid = format!(
                "{}/ca/{}",
                job.request.namespace.as_deref().unwrap(),
                job.request.name
            );
            backlog.end(job, Requeue::AwaitWatch, true);
            backlog.remove(&uid);
            served.insert(uid);
        }
        served.clone()
    };
    let first = serve(&mut backlog);
    assert_eq!(
        first.iter().filter(|uid| uid.starts_with("other")).count(),
        100
    );
    assert!(backlog.len() > 0 && backlog.wants_list(minute));

    backlog.begin_list(RequestKind::CertManager);
    // The last one was deleted unseen.
    let stored = (0..1999).map(|index| path.replace('#', &index.to_string()));
    for uid in stored.filter(|uid| !first.contains(uid)) {
        backlog.put(request(&uid, 1));
    }
    backlog.end_list(RequestKind::CertManager);
    assert_eq!((serve(&mut backlog).len(), backlog.len()), (2099, 0));
    assert!(!backlog.wants_list(10 * minute));
}

#[test]
fn an_issuers_change_costs_one_try_unless_it_helps() {
    let mut backlog = Backlog::default();
    backlog.fill("team/ca/#", 100, 940);
    assert_eq!(backlog.drain(Requeue::AwaitIssuer, true), 100);
    backlog.issuer_changed(&ca());
    assert_eq!(backlog.drain(Requeue::AwaitIssuer, false), 1);
    backlog.issuer_changed(&ca());
    assert_eq!(backlog.drain(Requeue::AwaitWatch, true), 100);
}

#[test]
fn every_waiting_request_sees_a_change_once_even_if_none_has_news() {
    let mut backlog = Backlog::default();
    backlog.fill("one/ca/#", 3, 940);
    backlog.fill("two/ca/#", 2, 940);
    backlog.fill("two/other/#", 2, 940);
    backlog.drain(Requeue::AwaitIssuer, true);
    backlog.issuer_changed(&ca());
    let tries_each_second = [(); 5].map(|()| {
        let tries = backlog.drain(Requeue::AwaitIssuer, false);
        backlog.continue_reviews();
        tries
    });
    assert_eq!(tries_each_second, [2, 2, 1, 0, 0]);
}

#[test]
fn a_stale_copy_of_a_written_request_is_not_signed_again() {
    let (mut backlog, job) = running_one();
    backlog.end(job, Requeue::AwaitWatch, true);
    backlog.put(request("team/ca/a", 1));
    backlog.issuer_changed(&ca());
    assert!(backlog.start().is_none());
}

fn with_certificate(mut job: Job) -> Job {
    job.signed = Some(Box::new(Signed {
        issued: crate::signer::testing::issued(),
        request: job.request.clone(),
    }));
    job
}

#[test]
fn a_request_made_again_never_gets_its_namesakes_certificate() {
    let (mut backlog, job) = running_one();
    backlog.remove("team/ca/a");
    backlog.put(Request {
        uid: "another".to_owned(),
        ..request("team/ca/a", 2)
    });
    backlog.end(with_certificate(job), Requeue::AwaitWatch, false);
    assert!(backlog.start().unwrap().signed.is_none());
}

#[test]
fn a_conflict_keeps_the_certificate_whenever_the_new_version_comes() {
    for comes_first in [true, false] {
        let (mut backlog, job) = running_one();
        if comes_first {
            backlog.put(request("team/ca/a", 2));
            assert!(backlog.start().is_none());
        }
        backlog.end(with_certificate(job), Requeue::AwaitWatch, false);
        backlog.put(request("team/ca/a", 2));
        let again = backlog.start().unwrap();
        assert_eq!(again.request.resource_version, "2");
        assert!(again.signed.is_some());
    }
}

#[test]
fn an_issuer_that_turns_ready_during_an_attempt_is_not_missed() {
    let (mut backlog, job) = running_one();
    backlog.issuer_changed(&ca());
    backlog.end(job, Requeue::AwaitIssuer, false);
    assert!(backlog.start().is_some());
}

#[test]
fn the_echo_of_a_pending_write_does_not_cut_the_backoff_short() {
    let (mut backlog, job) = running_one();
    backlog.end(job, Requeue::Retry, true);
    backlog.put(request("team/ca/a", 2));
    assert!(backlog.start().is_none());
    backlog.wake_due(backlog.next_due().unwrap());
    assert!(backlog.start().is_some() && backlog.next_due().is_none());
}

#[test]
fn a_new_list_drops_what_was_deleted_unseen() {
    let (mut backlog, _) = running_one();
    backlog.put(request("team/ca/b", 1));
    backlog.begin_list(RequestKind::CertManager);
    backlog.put(request("team/ca/b", 1));
    backlog.end_list(RequestKind::Kubernetes);
    assert_eq!(backlog.len(), 2);
    backlog.end_list(RequestKind::CertManager);
    assert_eq!(backlog.len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::pki::testing::seeded() })]

    #[test]
    fn no_history_strands_a_request_or_leaks_room(
        steps in prop::collection::vec((0..9u8, 0..3u8, 0..3u8, 0..8usize), 0..300),
    ) {
        let issuer = |index: u8| Id::new(Kind::ClusterIssuer, None, &index.to_string());
        let (mut backlog, mut running) = (Backlog::default(), Vec::new());
        for (version, (step, namespace, to, name)) in (0..).zip(steps) {
            let path = format!("{namespace}/{to}/{name}");
            match step {
                0..=3 => backlog.put(sized(&path, version, name * 35_000)),
                4 => backlog.remove(&path),
                5 => backlog.issuer_changed(&issuer(to)),
                _ if running.is_empty() => {}
                _ => {
                    let requeue = if step == 6 { Requeue::Retry } else { Requeue::AwaitIssuer };
                    backlog.end(running.swap_remove(name % running.len()), requeue, to == 0);
                }
            }
            running.extend(backlog.start_all());
            backlog.keep_to_bound();
        }
        for job in running {
            backlog.end(job, Requeue::AwaitIssuer, false);
        }
        (0..3).for_each(|index| backlog.issuer_changed(&issuer(index)));
        prop_assert_eq!(backlog.drain(Requeue::AwaitWatch, true), backlog.len());
        backlog.begin_list(RequestKind::CertManager);
        backlog.end_list(RequestKind::CertManager);
        prop_assert_eq!((backlog.len(), backlog.entries.bytes()), (0, 0));
    }
}

#[test]
fn signed_requests_free_their_slots_for_the_record_and_go_first_once_it_has_them() {
    use crate::record::RecordError;
    use crate::s3::{Class, S3Error};
    let mut backlog = Backlog::default();
    backlog.fill("team/ca/#", 500, 940);
    for (batch, mut job) in (1..).zip(backlog.start_all()) {
        let (issued, request) = (crate::signer::testing::issued(), job.request.clone());
        job.signed = Some(Box::new(Signed { issued, request }));
        backlog.end(job, Requeue::AwaitRecord(batch), false);
    }
    let mut started_after = |stored, failure, requeue| {
        backlog.follow_record(&Progress { stored, failure });
        let jobs = backlog.start_all();
        let signed = jobs.iter().filter(|job| job.signed.is_some()).count();
        let counts = (signed, jobs.len() - signed);
        for mut job in jobs {
            job.signed.take_if(|_| requeue == Requeue::AwaitWatch);
            backlog.end(job, requeue, false);
        }
        counts
    };
    let failure = RecordError(S3Error::new(Class::Denied, "PutObject", "", ""));
    assert_eq!(started_after(0, None, Requeue::AwaitWatch), (0, 64));
    assert_eq!(started_after(10, None, Requeue::AwaitWatch), (10, 54));
    assert_eq!(started_after(10, Some(failure), Requeue::Retry), (54, 10));
    assert_eq!(started_after(64, None, Requeue::AwaitWatch), (54, 10));
}
