variable "name" {
  description = "Starts the names of the role and the buckets, such as example-pki. Buckets' names are unique across AWS."
  type        = string
  validation {
    condition     = can(regex("^[a-z0-9][a-z0-9-]{0,52}$", var.name))
    error_message = "Use at most 53 lower-case letters, digits and dashes."
  }
}

variable "operator_arns" {
  description = "The people's roles or users who may assume the role that signs with the root's key. Never a cluster's role."
  type        = list(string)
  validation {
    condition     = length(var.operator_arns) > 0 && alltrue([for arn in var.operator_arns : can(regex("^arn:[^:]+:iam::[0-9]{12}:(role|user)/[^*]+$", arn))])
    error_message = "Give the ARN of at least one role or user. A whole account or a wildcard would let too many sign."
  }
}

variable "key_spec" {
  description = "The root's key spec."
  type        = string
  default     = "ECC_NIST_P384"
}

variable "key_administrator_arns" {
  description = "Who may change, disable and delete the key. It must include whoever applies this. Empty leaves that to the account's IAM policies."
  type        = list(string)
  default     = []
}

variable "cluster_role_arns" {
  description = "The clusters' roles, which may add to the record and publish CRLs. They must exist."
  type        = list(string)
  default     = []
}

variable "bundle_writer_arns" {
  description = "The roles that may write trust bundles, and so choose whom their readers trust."
  type        = list(string)
  default     = []
}

variable "auditor_arns" {
  description = "Who may read the record, besides the operators' role: auditors, and whoever revokes with it."
  type        = list(string)
  default     = []
}

variable "cloudfront_distribution_arns" {
  description = "The CloudFront distributions that may serve the published bucket."
  type        = list(string)
  default     = []
}

variable "record_lock_mode" {
  description = "The record's Object Lock. Nobody can lift COMPLIANCE, not even AWS; an administrator can lift GOVERNANCE."
  type        = string
  default     = "COMPLIANCE"
}

variable "record_lock_days" {
  description = "How long each file of the record cannot be deleted. It stays after that too."
  type        = number
  default     = 400
}

variable "tags" {
  description = "Tags for all that the module makes."
  type        = map(string)
  default     = {}
}
