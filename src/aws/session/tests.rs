use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use tokio::time::sleep;

use super::*;

/// Hour-long sessions, from a source that fails during some seconds and takes three to do so.
fn session(failing: Range<u64>, cause: Cause) -> (Arc<Session>, Arc<AtomicUsize>) {
    let (start, asked) = (Instant::now(), Arc::new(AtomicUsize::new(0)));
    let count = asked.clone();
    let session = Session::new(move || {
        let fails = failing.contains(&start.elapsed().as_secs());
        let id = count.fetch_add(1, Relaxed).to_string();
        async move {
            if fails {
                sleep(Duration::from_secs(3)).await;
                let detail = String::new();
                return Err(Failure { cause, detail });
            }
            let expiry = SystemTime::now() + Duration::from_hours(1);
            Ok(Credentials::new(id, "", None, Some(expiry), "test"))
        }
    });
    (session, asked)
}

#[tokio::test(start_paused = true)]
async fn calls_fail_or_wait_only_after_a_refusal_or_past_the_sessions_end() {
    for (failing, cause, troubled_minutes) in [
        (0..0, Cause::Outage, None),
        (1700..3400, Cause::Outage, None),
        (1700..3400, Cause::NoneFound, None),
        (1700..3400, Cause::TokenRejected, None),
        (1700..4230, Cause::Outage, Some((59, 70))),
        (1700..2010, Cause::Refusal, Some((30, 33))),
    ] {
        let (session, _) = session(failing.clone(), cause);
        let (start, mut troubled) = (Instant::now(), Vec::new());
        while start.elapsed() < Duration::from_hours(2) {
            let before = Instant::now();
            if session.credentials().await.is_err() || !before.elapsed().is_zero() {
                troubled.push(start.elapsed().as_secs() / 60);
            }
            sleep(Duration::from_secs(1)).await;
        }
        let span = troubled.first().copied().zip(troubled.last().copied());
        assert_eq!(span, troubled_minutes, "{cause:?} in {failing:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn callers_share_one_question_and_its_failure() {
    for failing in [0..0, 0..100] {
        let (session, asked) = session(failing, Cause::Outage);
        futures::future::join_all((0..50).map(|_| session.credentials())).await;
        assert_eq!(asked.load(Relaxed), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn rejected_credentials_are_replaced_once() {
    let (session, _) = session(0..0, Cause::Outage);
    let first = session.credentials().await.unwrap();
    for _ in 0..2 {
        sleep(SHORTEST_GAP).await;
        session.discard(&first);
        assert_eq!(session.credentials().await.unwrap().access_key_id(), "1");
    }
}
