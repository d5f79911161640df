//! The calls that put an existing key into KMS. They stay in the key's own region.

use aws_sdk_kms::types::{AlgorithmSpec, ExpirationModelType, OriginType, WrappingKeySpec};

use super::{Client, KeyInfo, KmsError, NewKey};

/// What `GetParametersForImport` answers. The two work only together, for a day.
pub struct ImportParameters {
    /// A DER SubjectPublicKeyInfo.
    pub wrapping_key: Vec<u8>,
    token: Vec<u8>,
}

impl Client {
    pub fn region(&self) -> &str {
        &self.own.region
    }

    /// Makes a key that waits for its material.
    pub async fn create_empty_key(&self, key: &NewKey) -> Result<KeyInfo, KmsError> {
        let origin = Some(OriginType::External);
        self.own.create_key(key, false, origin).await
    }

    pub async fn import_parameters(&self, key_arn: &str) -> Result<ImportParameters, KmsError> {
        let call = (self.own.sdk.get_parameters_for_import())
            .key_id(key_arn)
            .wrapping_algorithm(AlgorithmSpec::RsaAesKeyWrapSha256)
            .wrapping_key_spec(WrappingKeySpec::Rsa4096);
        let operation = "GetParametersForImport";
        let reply = self.own.call(operation, key_arn, || call.send()).await?;
        Ok(ImportParameters {
            wrapping_key: reply.public_key.unwrap_or_default().into_inner(),
            token: reply.import_token.unwrap_or_default().into_inner(),
        })
    }

    /// The same material may be sent again.
    pub async fn import(
        &self,
        key_arn: &str,
        parameters: &ImportParameters,
        wrapped: &[u8],
    ) -> Result<(), KmsError> {
        let call = (self.own.sdk.import_key_material())
            .key_id(key_arn)
            .import_token(parameters.token.clone().into())
            .encrypted_key_material(wrapped.to_vec().into())
            // By default KMS deletes it within a year, and the CA stops.
            .expiration_model(ExpirationModelType::KeyMaterialDoesNotExpire);
        let reply = self.own.call("ImportKeyMaterial", key_arn, || call.send());
        reply.await.map(drop)
    }
}
