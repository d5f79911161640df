//! The flags with which the operator limits an intermediate.

use clap::Args;

use crate::pki::ca::CaLimits;
use crate::pki::constraints::{NameConstraints, Subtrees};

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// How many levels of CAs may be below it
    #[arg(long, default_value = "0", value_name = "COUNT")]
    max_path_len: u8,
    /// Permit only DNS names in these domains
    #[arg(long, value_name = "DOMAIN", value_delimiter = ',', value_parser = trimmed)]
    permit_dns: Vec<String>,
    /// Permit only URIs with these hosts, such as a SPIFFE trust domain
    #[arg(long, value_name = "HOST", value_delimiter = ',', value_parser = trimmed)]
    permit_uri: Vec<String>,
    /// Permit only IP addresses in these ranges
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = trimmed)]
    permit_ip: Vec<String>,
    /// Permit only these email addresses or domains
    #[arg(long, value_name = "ADDRESS", value_delimiter = ',', value_parser = trimmed)]
    permit_email: Vec<String>,
    /// Exclude DNS names in these domains
    #[arg(long, value_name = "DOMAIN", value_delimiter = ',', value_parser = trimmed)]
    exclude_dns: Vec<String>,
    /// Exclude URIs with these hosts
    #[arg(long, value_name = "HOST", value_delimiter = ',', value_parser = trimmed)]
    exclude_uri: Vec<String>,
    /// Exclude IP addresses in these ranges
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = trimmed)]
    exclude_ip: Vec<String>,
    /// Exclude these email addresses or domains
    #[arg(long, value_name = "ADDRESS", value_delimiter = ',', value_parser = trimmed)]
    exclude_email: Vec<String>,
}

/// An empty value is often a variable that was not set, and must not lift a limit.
pub fn trimmed(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("it must not be empty"),
        text => Ok(text.to_owned()),
    }
}

impl LimitFlags {
    pub fn read(&self) -> Result<CaLimits, String> {
        let permitted = Subtrees {
            dns_domains: &self.permit_dns,
            ip_ranges: &self.permit_ip,
            email_addresses: &self.permit_email,
            uri_domains: &self.permit_uri,
        };
        let excluded = Subtrees {
            dns_domains: &self.exclude_dns,
            ip_ranges: &self.exclude_ip,
            email_addresses: &self.exclude_email,
            uri_domains: &self.exclude_uri,
        };
        let constraints = NameConstraints::new(true, &permitted, &excluded);
        Ok(CaLimits {
            path_len: Some(self.max_path_len),
            name_constraints: constraints.map_err(|error| {
                format!("the --permit and --exclude flags are not usable: {error}")
            })?,
        })
    }
}
