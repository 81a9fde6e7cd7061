# No secret is shipped: the pods wait until shardwire-secrets exists. See docs/guides/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shardwire
resources:
  - namespace.yaml
  - network-policies.yaml
  - redis.yaml
  - naming-service.yaml
  - bus-router.yaml
  - p2p-gateway.yaml
configMapGenerator:
  - name: shardwire-settings
    literals:
      - SPRING_DATA_REDIS_HOST=redis
      - SPRING_DATA_REDIS_PORT=6379
      - SHARDWIRE_NAMING_URLS=http://naming-service:8081
      # For the shardwire command, as in: kubectl -n shardwire exec deploy/bus-router -- shardwire peers
      - SHARDWIRE_BUS_URLS=http://bus-router:8082
      - SHARDWIRE_GATEWAY_URLS=http://p2p-gateway:8083
images:
  - name: shardwire/naming-service
    newTag: 0.1.0
  - name: shardwire/bus-router
    newTag: 0.1.0
  - name: shardwire/p2p-gateway
    newTag: 0.1.0
