apiVersion: v1
kind: Namespace
metadata:
  name: shardwire
  labels:
    pod-security.kubernetes.io/enforce: restricted
