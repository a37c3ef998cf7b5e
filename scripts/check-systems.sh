#!/bin/sh
# Type-checks the program for Windows and macOS, on Linux. It compiles no C, and links and runs nothing.
set -eu
cd "$(dirname "$0")/.."
targets=${*:-x86_64-pc-windows-msvc aarch64-apple-darwin}

# The build scripts of ring and ufbx get a compiler and an archiver that leave empty files.
hollow="$PWD/target/systems/hollow"
mkdir -p "$(dirname "$hollow")"
cat >"$hollow" <<'END'
#!/bin/sh
for word; do
    word=${word#-Fo}
    word=${word#-out:}
    case $word in *.o | *.a | *.lib) [ -e "$word" ] || : >"$word" ;; esac
done
END
chmod +x "$hollow"
export TARGET_CC="$hollow" TARGET_AR="$hollow" SDKROOT=/

for target in $targets; do
    if [ ! -d "$(${RUSTC:-rustc} --print target-libdir --target "$target")" ]; then
        echo "error: Rust has no target $target here; add it with \`rustup target add $target\`" >&2
        exit 2
    fi
    cargo check --locked --package hotwork --all-targets --target "$target" \
        --target-dir target/systems --config profile.dev.debug=false
done
