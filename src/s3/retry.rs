//! Tries a call again.

use std::time::Duration;

use super::error::S3Error;

/// Tries a call a few more times while its error is transient. It is for commands, since a
/// controller has a back-off of its own.
pub async fn retrying<T, F>(call: impl Fn() -> F) -> Result<T, S3Error>
where
    F: Future<Output = Result<T, S3Error>>,
{
    for pause in [100, 300, 1000, 2000].map(Duration::from_millis) {
        match call().await {
            Err(error) if error.class.is_transient() => tokio::time::sleep(pause).await,
            outcome => return outcome,
        }
    }
    call().await
}
