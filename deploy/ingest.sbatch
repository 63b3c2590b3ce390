#!/bin/bash
# Makes a trace file on a compute node, for `tracedeck OUT.db` to add with no second ingest:
#
#     sbatch ingest.sbatch INPUT OUT.db [options of tracedeck-ingest]
#
# TRACEDECK_INGEST names the program, if it is not on PATH. Add your site's --account and
# --partition. The ingest's scratch files go beside OUT.db.
#
#SBATCH --job-name=tracedeck-ingest
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=16G
#SBATCH --time=01:00:00
set -euo pipefail

if (($# < 2)); then
  echo "usage: sbatch ingest.sbatch INPUT OUT.db [options of tracedeck-ingest]" >&2
  exit 2
fi
input=$1
output=$2
shift 2

"${TRACEDECK_INGEST:-tracedeck-ingest}" "$input" -o "$output" \
  --threads "${SLURM_CPUS_PER_TASK:-$(nproc)}" "$@"
printf 'To view it, run: tracedeck %q\n' "$(realpath -- "$output")"
