variable "cluster_name" {
  description = "The EKS cluster's name. It is also part of the role's name and of each key's alias."
  type        = string
  validation {
    condition     = can(regex("^[A-Za-z0-9][A-Za-z0-9_-]{0,52}$", var.cluster_name))
    error_message = "Give the cluster's name, not its ARN: at most 53 letters, digits, dashes and underscores."
  }
}

variable "keys" {
  description = "The keys to make, each with its key spec. Each gets the alias alias/kms-issuer/CLUSTER/NAME."
  type        = map(string)
  default     = { ca = "ECC_NIST_P256" }
  validation {
    condition     = length(var.keys) > 0 && alltrue([for spec in var.keys : can(regex("^(RSA|ECC_NIST|ML_DSA)_", spec))])
    error_message = "Give at least one key, each with a spec for signing, such as { ca = \"ECC_NIST_P256\" }."
  }
}

variable "issuer_key" {
  description = "The one of keys that the output issuer names."
  type        = string
  default     = "ca"
}

variable "other_key_arns" {
  description = "Keys made elsewhere that the role may also sign with, such as imported keys and replicas."
  type        = list(string)
  default     = []
  validation {
    condition     = alltrue([for arn in var.other_key_arns : can(regex("^arn:[^:]+:kms:[^:]+:[0-9]{12}:key/[a-z0-9-]+$", arn))])
    error_message = "Each must be one key's ARN. An alias grants nothing here, and a wildcard too much."
  }
}

variable "key_administrator_arns" {
  description = "Who may change, disable and delete the keys. It must include whoever applies this. Empty leaves that to the account's IAM policies."
  type        = list(string)
  default     = []
}

variable "identity" {
  description = "How the pods get the role: pod-identity or irsa."
  type        = string
  default     = "pod-identity"
  validation {
    condition     = contains(["pod-identity", "irsa"], var.identity)
    error_message = "Use pod-identity or irsa."
  }
}

variable "oidc_provider_arn" {
  description = "With irsa, the ARN of the cluster's OpenID Connect provider in IAM."
  type        = string
  default     = ""
}

variable "namespace" {
  description = "The controller's namespace."
  type        = string
  default     = "kms-issuer-system"
}

variable "service_account" {
  description = "The controller's service account."
  type        = string
  default     = "kms-issuer"
}

variable "record_url" {
  description = "Where the controller records all that it signs, as s3://BUCKET/PREFIX. Null keeps no record."
  type        = string
  default     = null
  validation {
    condition     = var.record_url == null || can(regex("^s3://[a-z0-9.-]+(/[A-Za-z0-9._=-]+)*/?$", var.record_url))
    error_message = "Write it as s3://BUCKET/PREFIX."
  }
}

variable "published_url" {
  description = "Where the clusters share their CRLs, as s3://BUCKET/PREFIX. Null shares none."
  type        = string
  default     = null
  validation {
    condition     = var.published_url == null || can(regex("^s3://[a-z0-9.-]+(/[A-Za-z0-9._=-]+)*/?$", var.published_url))
    error_message = "Write it as s3://BUCKET/PREFIX."
  }
}

variable "publishes_bundles" {
  description = "Whether the role may also write trust bundles under published_url, and so choose whom their readers trust."
  type        = bool
  default     = false
}

variable "install_chart" {
  description = "Whether to install the chart too, with the helm provider."
  type        = bool
  default     = false
}

variable "wait_for_chart" {
  description = "With install_chart, whether to wait until the pods are ready. Turn it off for a cluster that has no nodes yet."
  type        = bool
  default     = true
}

variable "helm_values" {
  description = "With install_chart, more values as YAML documents. They must name your image in image.repository."
  type        = list(string)
  default     = []
}

variable "tags" {
  description = "Tags for all that the module makes in AWS."
  type        = map(string)
  default     = {}
}
