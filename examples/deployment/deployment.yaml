# Runs vLLM under `inferdiag run`, with the image from the Dockerfile in this folder. After a crash,
# `kubectl describe pod` shows the cause under "Last State". To check this manifest before you apply it:
#   inferdiag preflight --launch deployment.yaml --device h100 --count 2
apiVersion: apps/v1
kind: Deployment
metadata:
  name: llm
spec:
  replicas: 1
  selector:
    matchLabels: {app: llm}
  template:
    metadata:
      labels: {app: llm}
    spec:
      containers:
        - name: vllm
          image: vllm-supervised:latest  # Replace this with the name under which you pushed the image.
          # This repeats the image's entry point, so that preflight can read the launch from this file.
          command: [inferdiag, run, --termination-log, --, vllm, serve]
          args: [Qwen/Qwen3-8B, --tensor-parallel-size, "2", --max-model-len, "32768"]
          ports:
            - {name: http, containerPort: 8000}
          resources:
            limits:
              nvidia.com/gpu: 2
              memory: 64Gi
          # Allows 30 minutes to load. Without this probe, the liveness probe would kill the engine before it is ready.
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 10
            failureThreshold: 180
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          volumeMounts:
            - {name: shm, mountPath: /dev/shm}
      volumes:
        # The ranks communicate through /dev/shm, which has only 64 MiB by default.
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: 8Gi}
