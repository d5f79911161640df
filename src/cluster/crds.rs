//! Whether a CRD would prune our fields.

use serde_json::Value;

use crate::api::crds::{self, CrdAge, MissingFields};
use crate::api::id::Kind;
use crate::runtime::kube_api::{ApiError, call};

pub struct Fault {
    pub shortfall: MissingFields,
    pub message: String,
}

/// What is wrong with this kind's CRD, if anything.
pub async fn fault(client: &kube::Client, kind: Kind) -> Result<Option<Fault>, ApiError> {
    let name = crds::name(kind);
    let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{name}");
    let request = http::Request::get(path)
        .body(Vec::new())
        .map_err(kube::Error::HttpError)?;
    match call(client.request::<Value>(request)).await {
        Ok(crd) => Ok(MissingFields::of(kind, &crd).map(|shortfall| Fault {
            message: format!(
                "the CRD {name} is outdated and would prune {}",
                shortfall.pruned[0]
            ),
            shortfall,
        })),
        Err(error) if error.code() == Some(404) => Ok(Some(Fault {
            shortfall: MissingFields {
                age: CrdAge::Outdated,
                pruned: vec!["spec".to_owned(), "status".to_owned()],
            },
            message: format!("the CRD {name} is not installed"),
        })),
        Err(error) => Err(error),
    }
}
