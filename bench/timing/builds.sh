#!/bin/bash
# Builds real programs in several ways, and makes FOLDER/builds, a corpus in which each pair is one
# of them beside gcc -O2. It needs clang, and Debian's zlib1g-dev, libstb-dev and libxxhash-dev.
#
#   builds.sh FOLDER
set -euo pipefail
cd "${1:?usage: builds.sh FOLDER}"
examples=/usr/share/doc/zlib1g-dev/examples

cat >picture.c <<'C'
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

int main(int argc, char **argv)
{
    static unsigned char pixels[600 * 600 * 3];
    int width, height, channels;

    for (unsigned i = 0; i < sizeof pixels; i++)
        pixels[i] = i / 3 % 600 * (i / 1800) / 400 * (1 + i % 3) + rand() % 4;
    if (argv[1][0] == 'p')
        stbi_write_png(argv[2], 600, 200, 3, pixels, 0);
    else
        stbi_write_jpg(argv[2], 600, 600, 3, pixels, 90);
    return !stbi_load(argv[2], &width, &height, &channels, 3);
}
C
cat >hash.c <<'C'
#define XXH_INLINE_ALL
#include <xxhash.h>

int main(void)
{
    static char text[2000];
    unsigned long long hash = 0;

    for (int i = 0; i < 300000; i++)
        hash = XXH3_64bits_withSeed(text, 1 + i % 1000, hash);
    return hash == 0;
}
C

declare -A ways=([O2]="gcc -O2" [O0]="gcc -O0" [O1]="gcc -O1" [O3]="gcc -O3" [Os]="gcc -Os" [clang]="clang -O2")
for way in "${!ways[@]}"; do
    for source in picture.c hash.c $examples/enough.c; do
        ${ways[$way]} -w "$source" -lm -o "$(basename "$source" .c)-$way"
    done
done

cat >builds <<'SH'
#!/bin/sh
cd "${0%/*}"
if [ "$1" = --list ]; then
    for job in png jpeg hash enough; do printf "$job-%s\n" O0 O1 O3 Os clang; done
    exit
fi
[ "$2" = a ] && way=O2 || way=${1#*-}
case $1 in
png-* | jpeg-*) exec ./picture-$way $1 picture ;;
hash-*) exec ./hash-$way ;;
*) exec ./enough-$way 120 8 14 ;;
esac
SH
chmod +x builds
