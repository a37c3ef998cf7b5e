#!/bin/sh
# On Linux with no graphics adapter, says so and installs Mesa's software Vulkan driver.
# It never fails: without an adapter, a run still writes its report.
set -u
[ "$(uname -s)" = Linux ] || exit 0

scratch=$(mktemp -d) || exit 0
trap 'rm -rf "$scratch"' EXIT
target/release/hotwork render examples/hardening-cell/arm/jaw.stl --size 1x1 -o "$scratch/trial.png" 2>&1 |
    grep -q 'no graphics adapter' || exit 0

has() { command -v "$1" >/dev/null 2>&1; }
if has apt-get; then
    install='apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends mesa-vulkan-drivers libvulkan1'
elif has dnf; then
    install='dnf install -y mesa-vulkan-drivers vulkan-loader'
elif has pacman; then
    install='pacman -S --needed --noconfirm vulkan-swrast vulkan-icd-loader'
elif has zypper; then
    install='zypper --non-interactive install libvulkan_lvp libvulkan1'
elif has apk; then
    install='apk add mesa-vulkan-swrast vulkan-loader'
else
    echo "No graphics adapter was found. To draw, install Mesa's software Vulkan driver (lavapipe)."
    exit 0
fi

echo "No graphics adapter was found, so Mesa's software Vulkan driver will now be installed, as root:"
echo "    $install"
if [ "$(id -u)" = 0 ]; then sh -c "$install"; else sudo sh -c "$install"; fi ||
    echo "That failed. Nothing can be drawn until it is installed."
