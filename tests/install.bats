#!/usr/bin/env bats
# Installing: from the checkout, a package and a fresh clone; the C library; the completions.
load helpers

# The outer make's settings must not reach this one, apart from where it built.
project() {
    make -s -C "$ROOT" BUILD="$BUILD" -o all -o "$BUILD/samepix" "$@"
}

needs() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# does_the_main_job COMMAND: Pillow made rgb.jpg from rgb.png.
does_the_main_job() {
    "$1" "$INPUTS/rgb.png" -o out.jpg --quality 85
    cmp out.jpg "$INPUTS/rgb.jpg"
    [[ $("$1" "$INPUTS/ramp.npy" --input-layout chw -s 2x4 -m bilinear -f txt | head -4 | xargs) == "$RAMP" ]]
}

RAMP="9 12 25 28 43 46 59 62"

@test "install puts every part under DESTDIR and PREFIX, and uninstall takes it all away" {
    project install DESTDIR="$PWD/a root" PREFIX=/opt/x
    for file in lib/libsamepix.{a,so,so.1} lib/pkgconfig/samepix.pc include/samepix.h share/man/man1/samepix.1 \
        share/bash-completion/completions/samepix share/zsh/site-functions/_samepix \
        share/fish/vendor_completions.d/samepix.fish; do
        [[ -s "a root/opt/x/$file" ]]
    done
    does_the_main_job "a root/opt/x/bin/samepix"
    project uninstall DESTDIR="$PWD/a root" PREFIX=/opt/x
    [[ -z $(find "a root" ! -type d) ]]
}

@test "the libraries export what the headers declare, and nothing else" {
    skip_if_sanitized "sanitizers add symbols"
    exports() {
        cat "${@:2}" | tr '\n' ' ' | grep -oP 'SAMEPIX_API [^(#]*\Ksamepix_\w+(?=\()' | sort >declared
        nm -D --defined-only -j "$BUILD/lib$1.so" | sort | diff declared -
        nm -g --defined-only -j "$BUILD/lib$1.a" | sort | diff declared -
    }
    exports samepix "$ROOT"/src/samepix{,_ops}.h
    exports samepix-pipeline "$ROOT"/src/samepix*.h
    [[ $(ldd -r "$BUILD/libsamepix-pipeline.so") != *"undefined symbol"* ]]
    run -1 grep -vE 'lib(c|m|pthread)\.so|ld-linux' <(readelf -d "$BUILD/libsamepix.so" | grep NEEDED)
}

@test "the examples build through pkg-config, shared and static, and each header compiles alone" {
    skip_if_sanitized "the example is built without sanitizers"
    needs pkg-config
    project install PREFIX="$PWD/usr"
    export PKG_CONFIG_PATH=$PWD/usr/lib/pkgconfig
    pkg-config --cflags --libs samepix | xargs cc "$ROOT/docs/example.c" -o shared
    pkg-config --cflags --libs --static samepix | xargs cc "$ROOT/docs/example.c" -static -o static
    readelf -d shared | grep -qF '[libsamepix.so.1]'
    [[ $(LD_LIBRARY_PATH=usr/lib ./shared | xargs) == "$RAMP" && $(./static | xargs) == "$RAMP" ]]
    pkg-config --cflags --libs samepix-pipeline | xargs cc "$ROOT/docs/example_pipeline.c" -o shared
    pkg-config --cflags --libs --static samepix-pipeline | sed 's/-lsamepix-pipeline/-l:libsamepix-pipeline.a/' |
        xargs cc "$ROOT/docs/example_pipeline.c" -o static
    samepix "$INPUTS/photo.jpg" --preset imagenet --releases latest -o expected.raw
    LD_LIBRARY_PATH=usr/lib ./shared <"$INPUTS/photo.jpg" | cmp - expected.raw
    ./static <"$INPUTS/photo.jpg" | cmp - expected.raw
    for header in usr/include/*.h; do
        cc -std=c99 -pedantic -Wall -Werror -fsyntax-only -x c "$header"
        c++ -pedantic -Wall -Werror -fsyntax-only -x c++ "$header"
    done
}

@test "the Debian package installs and works" {
    skip_if_sanitized "packages are built without sanitizers"
    needs dpkg-shlibdeps
    project deb
    package=$(echo "$BUILD"/samepix_"$(samepix -V | sed -n '1s/.* //p')"_*.deb)
    [[ $(dpkg-deb --field "$package" Depends) == *libpng*libtiff* ]]
    mkdir -p root/var/lib/dpkg
    PATH=$PATH:/usr/sbin:/sbin dpkg --root=root --log=log --force-not-root --force-depends --install "$package"
    does_the_main_job root/usr/bin/samepix
    [[ -s root/usr/share/doc/samepix/copyright.libexpat ]]
}

@test "a fresh clone makes a source archive, which builds without CUDA, installs and works" {
    skip_if_sanitized "the clone has a build of its own"
    git -C "$ROOT" rev-parse HEAD >/dev/null || skip "this is not a git checkout"
    git clone -q "file://$ROOT" clone
    local objects=$BUILD/obj
    unset MAKEFLAGS BUILD
    make -s -C clone dist
    tar xf clone/build/samepix-*.tar.gz
    if [[ -n ${SAMPLED:-} ]]; then
        echo "# SAMPLED is set, so the archive's build starts from this build's objects" >&3
        cp -r "$objects" objects
        find objects -name '*.d' -delete
        for folder in samepix-*/; do mkdir "$folder/build" && mv objects "$folder/build/obj"; done
    fi
    make -s -j"$(nproc)" -C samepix-*/ CFLAGS=-O0 CUDA=0 install PREFIX="$PWD/usr"
    rm -rf clone samepix-*/
    does_the_main_job usr/bin/samepix
}

@test "bash completes commands, options and their values" {
    samepix completions bash >script
    completed() {
        bash -c 'source ./script; COMP_WORDS=(samepix "$@"); COMP_CWORD=$#; _samepix; echo "${COMPREPLY[*]}"' - "$@"
    }
    [[ $(completed ide) == identify && $(completed scr) == script && $(completed x --no-anti) == --no-antialias ]]
    [[ $(completed -l tf) == "tf tf1" && $(completed --like = op) == opencv && $(completed compare --she) == --sheet ]]
}

@test "fish completes commands, options and their values" {
    needs fish
    samepix completions fish >script
    completed() {
        HOME=$PWD fish --no-config -c "source script; complete -C 'samepix $1'" | cut -f1 | xargs
    }
    [[ $(completed ident) == identify && $(completed "--like op") == opencv && $(completed "compare --shee") == --sheet ]]
}

@test "zsh completes commands, options and their values" {
    needs zsh
    samepix completions zsh >_samepix
    # Completion needs a terminal. Each line is completed with a tab and then run by a stand-in.
    cat >type.zsh <<'END'
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; samepix() { echo $* >>typed }'
for line in ident '--like op' 'compare --shee'; do zpty -w shell "samepix $line"$'\t'; done
zpty -w shell 'echo finish""ed'
zpty -r shell screen '*finished*'
END
    TERM=vt100 timeout 60 zsh -f type.zsh
    [[ $(xargs <typed) == "identify --like opencv compare --sheet"* ]]
}
