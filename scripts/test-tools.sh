#!/usr/bin/env bash
# Installs, inside the checkout, the programs that the tests run against and that need no root.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "$(uname -sm)" = "Linux x86_64" ]; then
    scripts/triton.sh install
    scripts/triton.sh install-torch
fi
if command -v npm >/dev/null && [ ! -d tests/fhir/medplum/node_modules ]; then
    (cd tests/fhir/medplum && npm install --ignore-scripts --silent)
fi
if command -v micromamba >/dev/null; then
    scripts/deploy-tools.sh
    [ -x .tools/llama/bin/llama-server ] || micromamba create -y -q -p "$PWD/.tools/llama" -c conda-forge 'llama.cpp=*=cpu*'
fi
