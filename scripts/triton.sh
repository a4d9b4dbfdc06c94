#!/usr/bin/env bash
# A real tritonserver on the CPU, from NVIDIA's wheel, for development and tests. It is an old build with known
# security holes, so it listens on loopback only; production takes a current image.
#
#   triton.sh install
#   triton.sh install-torch     what a pair model needs as well
#   triton.sh serve [MODEL_REPOSITORY [GRPC_PORT HTTP_PORT METRICS_PORT [more tritonserver flags]]]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
env=$root/.tools/triton
server_dir() { "$env/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib") + "/pytriton/tritonserver")'; }

case ${1:-} in
install)
    [ -f "$env/installed" ] && exit
    "${PYTHON:-python3}" -m venv "$env"
    # NumPy 2 kills this build's Python backend, and tokenizers 1.0 has another API.
    "$env/bin/pip" install -q 'numpy<2' -c <(grep -E '^(onnxruntime|tokenizers)==' "$root/constraints.txt") onnxruntime tokenizers
    "$env/bin/pip" install -q --no-deps nvidia-pytriton==0.7.0
    version=$("$env/bin/python" -c 'import sysconfig; print(sysconfig.get_python_version())')
    cp "$(server_dir)/python_backend_stubs/$version/triton_python_backend_stub" "$(server_dir)/backends/python/"
    touch "$env/installed"
    ;;
install-torch)
    grep -E '^(torch|transformers)==' "$root/constraints.txt" | xargs "$env/bin/pip" install -q --no-warn-conflicts 'numpy<2'
    ;;
serve)
    server=$(server_dir)
    libraries=$("$env/bin/python" -c 'import sysconfig; print(sysconfig.get_config_var("LIBDIR"))')
    export PATH=$env/bin:$PATH LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} PYTHONDONTWRITEBYTECODE=1
    exec "$server/bin/tritonserver" --model-repository "${2:-$root/model_repo}" --backend-directory "$server/backends" \
        --allow-gpu-metrics=false --grpc-address 127.0.0.1 --http-address 127.0.0.1 --metrics-address 127.0.0.1 \
        --grpc-port "${3:-8001}" --http-port "${4:-8000}" --metrics-port "${5:-8002}" "${@:6}"
    ;;
*)
    echo "usage: $0 install | install-torch | serve [MODEL_REPOSITORY [GRPC_PORT HTTP_PORT METRICS_PORT]]" >&2
    exit 2
    ;;
esac
