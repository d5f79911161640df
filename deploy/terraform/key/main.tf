# A CA's key and its alias, for the other two modules.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "alias" { type = string }
variable "key_spec" { type = string }
variable "signer_arn" { type = string }
variable "administrator_arns" { type = list(string) }
variable "tags" { type = map(string) }

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}

locals {
  account_arn = "arn:${data.aws_partition.current.partition}:iam::${data.aws_caller_identity.current.account_id}:root"
}

resource "aws_kms_key" "this" {
  description              = "The key of a certificate authority (${var.alias})"
  key_usage                = "SIGN_VERIFY"
  customer_master_key_spec = var.key_spec
  deletion_window_in_days  = 30
  tags                     = var.tags

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "Sign"
      Effect    = "Allow"
      Principal = { AWS = var.signer_arn }
      Action    = ["kms:Sign", "kms:GetPublicKey"]
      Resource  = "*"
      }, {
      # Without Sign, and without CreateGrant, by which they could give it away.
      Sid       = "Administer"
      Effect    = "Allow"
      Principal = { AWS = coalescelist(var.administrator_arns, [local.account_arn]) }
      Action = [
        "kms:Describe*", "kms:Get*", "kms:List*", "kms:PutKeyPolicy", "kms:UpdateKeyDescription",
        "kms:TagResource", "kms:UntagResource", "kms:CreateAlias", "kms:UpdateAlias", "kms:DeleteAlias",
        "kms:EnableKey", "kms:DisableKey", "kms:RevokeGrant", "kms:ScheduleKeyDeletion", "kms:CancelKeyDeletion",
      ]
      Resource = "*"
    }]
  })

  lifecycle {
    # A CA cannot outlive its key.
    prevent_destroy = true
    # A key that was disabled after a theft must not be enabled by the next apply.
    ignore_changes = [is_enabled]
  }
}

resource "aws_kms_alias" "this" {
  name          = var.alias
  target_key_id = aws_kms_key.this.key_id
}

output "arn" { value = aws_kms_key.this.arn }
output "alias" { value = aws_kms_alias.this.name }
