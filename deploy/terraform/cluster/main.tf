# What one cluster needs in AWS: its CA's key, and the only role that signs with it. See docs/how-to/install.md.

terraform {
  required_version = ">= 1.5"
  required_providers {
    aws  = { source = "hashicorp/aws", version = "~> 6.0" }
    helm = { source = "hashicorp/helm", version = "~> 3.0" }
  }
}

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}
data "aws_region" "current" {}

# Remembers the first name. With another, a plan would take the keys from a running cluster and give them to the new one.
resource "terraform_data" "cluster_name" {
  input = var.cluster_name

  lifecycle {
    ignore_changes = [input]
  }
}

module "key" {
  source   = "../key"
  for_each = var.keys

  alias              = "alias/kms-issuer/${var.cluster_name}/${each.key}"
  key_spec           = each.value
  signer_arn         = aws_iam_role.controller.arn
  administrator_arns = var.key_administrator_arns
  tags               = var.tags
}

resource "aws_iam_role" "controller" {
  name               = "kms-issuer-${var.cluster_name}"
  description        = "The kms-issuer controller of the cluster ${var.cluster_name}"
  assume_role_policy = local.trust_policies[var.identity]
  tags               = var.tags

  lifecycle {
    precondition {
      condition     = terraform_data.cluster_name.input == var.cluster_name
      error_message = "This state has the keys of the cluster ${terraform_data.cluster_name.input}. Give each cluster a module block or a state of its own."
    }
    precondition {
      condition     = var.identity == "irsa" ? strcontains(var.oidc_provider_arn, ":oidc-provider/") : var.oidc_provider_arn == ""
      error_message = "Set both identity = \"irsa\" and oidc_provider_arn, or neither."
    }
  }
}

resource "aws_iam_role_policy" "controller" {
  name   = "kms-issuer"
  role   = aws_iam_role.controller.id
  policy = local.role_policy
}

resource "aws_eks_pod_identity_association" "controller" {
  count = var.identity == "pod-identity" ? 1 : 0

  cluster_name    = var.cluster_name
  namespace       = var.namespace
  service_account = var.service_account
  role_arn        = aws_iam_role.controller.arn
  tags            = var.tags
}

locals {
  helm_values = yamlencode(merge(
    {
      env = [{ name = "AWS_REGION", value = data.aws_region.current.region }]
      serviceAccount = {
        name        = var.service_account
        annotations = var.identity == "irsa" ? { "eks.amazonaws.com/role-arn" = aws_iam_role.controller.arn } : {}
      }
    },
    var.record_url == null ? null : { clusterName = var.cluster_name, record = { urls = [var.record_url] } },
  ))
}

resource "helm_release" "controller" {
  count = var.install_chart ? 1 : 0

  name             = "kms-issuer"
  chart            = "${path.module}/../../chart"
  namespace        = var.namespace
  create_namespace = true
  wait             = var.wait_for_chart
  values           = concat([local.helm_values], var.helm_values)

  # A pod gets credentials only if the association is there when it starts.
  depends_on = [aws_eks_pod_identity_association.controller, aws_iam_role_policy.controller]
}
