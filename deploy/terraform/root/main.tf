# The root's account: a key that no cluster can use, and the buckets that all clusters share. See docs/how-to/aws-access.md.

terraform {
  required_version = ">= 1.5"
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

module "key" {
  source = "../key"

  alias              = "alias/kms-issuer/${var.name}-root"
  key_spec           = var.key_spec
  signer_arn         = aws_iam_role.operator.arn
  administrator_arns = var.key_administrator_arns
  tags               = var.tags
}

resource "aws_iam_role" "operator" {
  name        = "${var.name}-root"
  description = "For those who run kms-issuer root"
  tags        = var.tags

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = var.operator_arns }, Action = "sts:AssumeRole" }]
  })

  lifecycle {
    precondition {
      condition     = length(setintersection(var.operator_arns, var.cluster_role_arns)) == 0
      error_message = "A cluster's role must not be among operator_arns, or that cluster could sign with the root's key."
    }
  }
}

resource "aws_iam_role_policy" "operator" {
  name = "kms-issuer"
  role = aws_iam_role.operator.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Sid = "Sign", Effect = "Allow", Action = ["kms:Sign", "kms:GetPublicKey"], Resource = module.key.arn },
      merge(local.read_record, { Sid = "ReadTheRecord" }),
      merge(local.publish_crls, { Sid = "PublishCRLs" }),
    ]
  })
}
