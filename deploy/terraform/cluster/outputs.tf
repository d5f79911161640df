output "role_arn" {
  description = "The controller's role, for the root module's cluster_role_arns."
  value       = aws_iam_role.controller.arn
}

output "key_arns" {
  description = "Each key's ARN, by its name in keys."
  value       = { for name, key in module.key : name => key.arn }
}

output "key_aliases" {
  description = "Each key's alias, by its name in keys."
  value       = { for name, key in module.key : name => key.alias }
}

output "helm_values" {
  description = "The chart's values, as YAML."
  value       = local.helm_values
}

output "issuer" {
  description = "A KMSClusterIssuer named ca, which is a root on issuer_key, as YAML."
  value = yamlencode({
    apiVersion = "cert-manager.skyscanner.net/v1alpha1"
    kind       = "KMSClusterIssuer"
    metadata   = { name = "ca" }
    spec = merge(
      { keyId = try(module.key[var.issuer_key].arn, null), commonName = "${var.cluster_name} CA" },
      var.published_url == null ? {} : { crl = { s3URL = var.published_url } },
    )
  })

  precondition {
    condition     = contains(keys(var.keys), var.issuer_key)
    error_message = "Set issuer_key to one of the names in keys."
  }
}
