/**
 * What a word without quotes is. In `settings` it is a value, and in `code` a name. `text` could be either: prose, or
 * a file of unknown kind.
 */
export type Syntax = 'settings' | 'code' | 'text';

const codeExtension =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|pyi?|rb|rake|erb|php|go|java|kts?|groovy|gradle|scala|clj|cs|fs|vb|rs|c|h|cc|[ch]pp|cxx|mm?|swift|dart|exs?|erl|hs|lua|p[lm]|r|jl|zig|nix|sql|tf|tfvars|hcl|bicep|proto|graphql|json[c5]?|ipynb|html?|s?css|psm?1)$|^(?:jenkins|vagrant|gem|rake)file$/;
const settingsExtension =
  /\.(?:ya?ml|properties|ini|cfg|cnf|conf|config|toml|env|xml|plist|service|(?:ba|z)?sh|bat|cmd|mk|dockerfile)(?:\.(?:j2|tpl|tmpl|in|dist|example|sample|template))?$|^(?:docker|container|make|proc|caddy)file\b|^\.(?:env\b|\w+rc$|profile$)/;

export function syntaxOf(path: string): Syntax {
  const name = path.slice(path.lastIndexOf('/') + 1).toLowerCase();
  if (codeExtension.test(name)) return 'code';
  return settingsExtension.test(name) ? 'settings' : 'text';
}
