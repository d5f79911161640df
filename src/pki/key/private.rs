//! A CA's private key on its way into KMS. It can only be compared and wrapped.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::key_wrap::{AES_256, AesKek, KeyWrapPadded};
use aws_lc_rs::rsa::{OAEP_SHA256_MGF1SHA256, OaepPublicEncryptingKey, PublicEncryptingKey};
use aws_lc_rs::signature::{self as aws, EcdsaKeyPair, Ed25519KeyPair, KeyPair, RsaKeyPair};
use zeroize::Zeroizing;

use super::PublicKey;

/// A private key. It has no `Debug` or `Display`, so that no message can hold it.
pub struct PrivateKey {
    /// Version 1 with a named curve, which is all that KMS takes.
    pkcs8: Zeroizing<Vec<u8>>,
    /// As in a SubjectPublicKeyInfo's bit string.
    public: Vec<u8>,
}

impl PrivateKey {
    /// Reads RSA, ECDSA or Ed25519, in PKCS#1, SEC1 or PKCS#8.
    pub fn from_der(der: &[u8]) -> Option<Self> {
        Self::rsa(der)
            .or_else(|| Self::ecdsa(der))
            .or_else(|| Self::ed25519(der))
    }

    fn rsa(der: &[u8]) -> Option<Self> {
        let pair = RsaKeyPair::from_pkcs8(der).or_else(|_| RsaKeyPair::from_der(der));
        let pair = pair.ok()?;
        Some(Self::new(pair.as_der().ok()?.as_ref(), &pair))
    }

    fn ecdsa(der: &[u8]) -> Option<Self> {
        let curves = [
            &aws::ECDSA_P256_SHA256_ASN1_SIGNING,
            &aws::ECDSA_P384_SHA384_ASN1_SIGNING,
            &aws::ECDSA_P521_SHA512_ASN1_SIGNING,
        ];
        let read = |curve| EcdsaKeyPair::from_private_key_der(curve, der).ok();
        let pair = curves.into_iter().find_map(read)?;
        Some(Self::new(pair.to_pkcs8v1().ok()?.as_ref(), &pair))
    }

    fn ed25519(der: &[u8]) -> Option<Self> {
        let pair = Ed25519KeyPair::from_pkcs8_maybe_unchecked(der).ok()?;
        Some(Self::new(pair.to_pkcs8v1().ok()?.as_ref(), &pair))
    }

    fn new(pkcs8: &[u8], pair: &impl KeyPair) -> Self {
        Self {
            pkcs8: Zeroizing::new(pkcs8.to_vec()),
            public: pair.public_key().as_ref().to_vec(),
        }
    }

    pub fn belongs_to(&self, public: &PublicKey) -> bool {
        self.public == public.bits()
    }

    /// KMS's `RSA_AES_KEY_WRAP_SHA_256`: a new AES key under `wrapping_key`, which is a
    /// SubjectPublicKeyInfo, and then this key under that AES key.
    pub fn wrapped_for(&self, wrapping_key: &[u8]) -> Result<Vec<u8>, Unspecified> {
        /// RFC 5649 pads to eight bytes, and adds eight.
        const MOST_ADDED: usize = 15;
        let mut aes_key = Zeroizing::new([0; 32]);
        aws_lc_rs::rand::fill(&mut *aes_key)?;

        let rsa = OaepPublicEncryptingKey::new(PublicEncryptingKey::from_der(wrapping_key)?)?;
        let mut first = vec![0; rsa.ciphertext_size()];
        let first = rsa.encrypt(&OAEP_SHA256_MGF1SHA256, &*aes_key, &mut first, None)?;

        let aes = AesKek::new(&AES_256, &*aes_key)?;
        let mut second = vec![0; self.pkcs8.len() + MOST_ADDED];
        let second = aes.wrap_with_padding(&self.pkcs8, &mut second)?;
        Ok([&*first, &*second].concat())
    }
}
