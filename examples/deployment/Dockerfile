# Runs vLLM under `inferdiag run`. Build the image from the repository's root:
#   docker build -f examples/deployment/Dockerfile -t vllm-supervised .
ARG ENGINE_IMAGE=vllm/vllm-openai:v0.11.0

# inferdiag is built on the engine's own image, so that the C and C++ runtimes match.
# CMake downloads the other libraries and links them statically.
FROM ${ENGINE_IMAGE} AS build
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    ca-certificates cmake g++ git ninja-build zlib1g-dev
COPY . /source
RUN cmake -S /source -B /build -G Ninja -DCMAKE_BUILD_TYPE=Release -DINFERDIAG_SYSTEM_LIBRARIES=OFF \
    && cmake --build /build --target inferdiag_cli

FROM ${ENGINE_IMAGE}
COPY --from=build /build/bin/inferdiag /usr/local/bin/
# With this form of ENTRYPOINT, inferdiag is PID 1, so it receives the signals and reaps orphaned processes.
ENTRYPOINT ["inferdiag", "run", "--termination-log", "--", "vllm", "serve"]
