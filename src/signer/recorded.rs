//! What was signed, while its line is on its way to the record.

use super::key::{SignError, Unrecorded};
use crate::pki::unsigned::Unsigned;

/// Keeps an issuer's own certificate or CSR through an outage of the record, so that the same
/// bytes are signed once. RSA and Ed25519 would give the same signature again, which could not be
/// told from a copied line.
#[derive(smart_default::SmartDefault)]
pub struct AwaitingRecord<T>(Option<Box<(Vec<u8>, Unrecorded<T>)>>);

impl<T> AwaitingRecord<T> {
    /// Gives the signed form of `unsigned` once it is in the record.
    pub async fn sign<E: From<SignError>, F: Future<Output = Result<Unrecorded<T>, E>>>(
        &mut self,
        unsigned: Unsigned,
        sign: impl FnOnce(Unsigned) -> F,
    ) -> Result<T, E> {
        let waiting = match self.0.take() {
            Some(earlier) if earlier.0 == unsigned.bytes() => earlier,
            _ => Box::new((unsigned.bytes().to_vec(), sign(unsigned).await?)),
        };
        if let Err(error) = waiting.1.receipt.stored().await {
            self.0 = Some(waiting);
            return Err(SignError::from(error).into());
        }
        Ok(waiting.1.signed)
    }
}
