# A pod in the mesh. In a Deployment, the annotations go in spec.template.metadata.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
---
# Consul's injector registers a pod only if a Service selects it. With ACLs, the Service must have
# the account's name.
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    app: web
  ports:
    - port: 80
---
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    app: web
  annotations:
    consul.hashicorp.com/connect-inject: "true"
    consul.cert-manager.skyscanner.net/issuer: consul
    consul.cert-manager.skyscanner.net/issuer-kind: KMSClusterIssuer
    consul.cert-manager.skyscanner.net/server-name: client.dc1.consul
spec:
  serviceAccountName: web
  containers:
    - name: web
      image: nginx:stable
      ports:
        - containerPort: 80
