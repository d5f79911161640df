//! What the controller's flags and environment tell the planners.

/// From the controller's flags and environment.
#[derive(Clone, Debug)]
pub struct Settings {
    pub issuer_ambient_credentials: bool,
    pub cluster_resource_namespace: String,
    pub default_region: Option<String>,
}
