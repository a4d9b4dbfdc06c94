#!/bin/sh
# A real inference through both models: Triton's own health checks stay true when a Python stub has died.
set -eu
port=${1:-8000}
infer() {
    curl --silent --fail --max-time 12 --noproxy '*' --output /dev/null --data "{\"inputs\": [$2]}" \
        "http://127.0.0.1:$port/v2/models/$1/infer"
}
infer urgency_encoder '{"name": "case", "datatype": "BYTES", "shape": [1, 2], "data": ["", "Thank you."]}'
infer urgency_pair_head '{"name": "scores", "datatype": "FP32", "shape": [2], "data": [10, 90]}'
