import { posix } from 'node:path';
import type { ChangedFile } from './changed-file.ts';

const binaryExtensions = wordsOf(`
  apng avif bmp cur gif heic heif icns ico jp2 jpeg jpg jxl png psd tga tif tiff webp xcf
  aac aif aiff avi flac flv m4a m4v mid mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus wav webm wma wmv
  eot otf ttc ttf woff woff2 doc docx epub odp ods odt pdf ppt pptx xls xlsx blend fbx glb
  7z aar apk br bz2 deb dmg ear egg gz iso jar lz4 nupkg rar rpm tar tgz war whl xz zip zst
  a class dex dll dylib exe lib node o pdb pyc pyd so wasm
  arrow avro bin db der h5 mo npy npz onnx parquet pickle pkl pt pth safetensors sqlite sqlite3
  bks jceks jks kdbx keystore keytab p12 pfx`);

const scriptExtensions = wordsOf('awk bash cgi command fish ksh pl py rb sh zsh');

const sourceExtensions = wordsOf(`
  asm asp aspx astro bas bat c cbl cc cfg cjs clj cls cmake cmd conf config cpp cs cshtml csproj css csv cts cxx dart
  erb erl ex exs f90 frm fs go gradle graphql groovy h hcl hh hpp hs hta htm html inf ini ipynb iss java jl js json jsp
  jsx kt kts less lua m md mjs mk ml mm mts nix nsi pas php pm properties props proto ps1 psd1 psm1 r rc reg resx rs
  rst s scala scss sln sol sql strings svelte swift targets tf toml ts tsx txt vb vbs vue wsf wxs xaml xml xsl yaml yml zig`);

function wordsOf(list: string): Set<string> {
  return new Set(list.trim().split(/\s+/));
}

export function extensionOf(path: string): string {
  return posix.extname(path).slice(1).toLowerCase();
}

/** An image, a font, an archive or the like. */
export function hasBinaryName(path: string): boolean {
  return binaryExtensions.has(extensionOf(path));
}

/** Some of those names are also used for text, which shows in a count of changed lines. */
export function isBinaryByName({ path, additions, deletions }: ChangedFile): boolean {
  return additions + deletions === 0 && hasBinaryName(path);
}

/** Such a file is never excluded as binary, whatever it holds. Other names are judged by their content. */
export function hasSourceName(path: string): boolean {
  const extension = extensionOf(path);
  return (
    sourceExtensions.has(extension) || scriptExtensions.has(extension) || /(^|\/)(docker|jenkins|make)file$/i.test(path)
  );
}

/** Whether it may be run by its path, so that its mode matters. */
export function hasScriptName(path: string): boolean {
  return extensionOf(path) === '' || scriptExtensions.has(extensionOf(path));
}
