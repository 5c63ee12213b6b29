#!/bin/sh
# Shows remember and recall on a scratch copy of the sample vault. Nothing outside the scratch folder changes.
# `init` downloads the small model into it. Offline, the question in other words finds nothing, and says why.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/sample-vault" "$scratch/Notes"
mkdir "$scratch/billing"
cd "$scratch/billing"
export CONTINUUM_HOME="$scratch/home"

show() {
    printf '\n$ %s\n' "$1"
    eval "$1"
}

show 'continuum init --vault ../Notes'
show 'continuum remember "Staging Postgres listens on 6543" --tag db'
show 'continuum recall "which port does staging use?"'
show 'continuum remember "Users sign in with their Google account"'
show 'continuum recall "how does authentication work?" --limit 1'
show 'continuum recall "why did we stop retrying hourly?" --limit 1'
show 'echo "Refunds need a second approver." >> "../Notes/Payment retries.md"'
show 'continuum recall "who approves refnuds"'
