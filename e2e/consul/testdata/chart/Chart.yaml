apiVersion: v2
name: consul
version: 0.0.0
description: Stands in for Consul's chart 0.49, as far as the example's values and post-renderer depend on it.
