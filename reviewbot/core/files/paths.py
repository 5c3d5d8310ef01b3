"""What a path is, by its name alone."""

import re
from collections.abc import Iterable


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Fence tags, each with its extensions or whole file names.
_CODE = """
    c:c,h cpp:cc,cpp,cxx,hh,hpp,hxx,cu csharp:cs clojure:clj,cljs,cljc cmake:cmake,cmakelists.txt dart:dart
    dockerfile:dockerfile,containerfile elixir:ex,exs elm:elm erb:erb erlang:erl,hrl fortran:f90 fsharp:fs
    go:go graphql:graphql,gql groovy:groovy,gradle,jenkinsfile haml:haml handlebars:hbs,mustache haskell:hs
    hcl:hcl,tf,tfvars html:html,htm,astro,ejs,tmpl,gotmpl,tpl,cshtml,jsp java:java javascript:js,mjs,cjs
    jinja:j2,jinja,jinja2,njk jsonnet:jsonnet jsx:jsx julia:jl kotlin:kt,kts liquid:liquid lua:lua nim:nim
    make:mk,makefile,gnumakefile nix:nix objective_c:m,mm ocaml:ml,mli perl:pl,pm php:php bicep:bicep
    powershell:ps1,psm1 protobuf:proto puppet:pp python:py,pyi,pyx,bzl r:r rego:rego rust:rs nasm:asm,s
    ruby:rb,rake,gemspec,gemfile,rakefile scala:scala,sbt shell:sh,bash,zsh,ksh,fish batchfile:bat,cmd
    solidity:sol sql:sql svelte:svelte swift:swift tsx:tsx twig:twig typescript:ts,mts,cts vb:vb vue:vue
    zig:zig
"""
_DATA = """
    css:css scss:scss,sass,less diff:diff,patch ini:ini,cfg json:json,jsonc markdown:md,mdx,markdown
    properties:properties toml:toml xml:xml,svg,csproj yaml:yaml,yml
"""


def _tags(table: str) -> dict[str, str]:
    entries = (entry.split(":") for entry in table.split())
    return {key: tag for tag, keys in entries for key in keys.split(",")}


LANGUAGES = _tags(_CODE + _DATA)
_CODE_TAGS = frozenset(_tags(_CODE).values())

_LOCK_FILES = _set("""
    .terraform.lock.hcl bun.lock bun.lockb cabal.project.freeze cargo.lock cartfile.resolved chart.lock
    composer.lock conan.lock conda-lock.yml deno.lock flake.lock gemfile.lock go.sum go.work.sum gopkg.lock
    gradle.lockfile mix.lock module.bazel.lock npm-shrinkwrap.json package-lock.json package.resolved
    packages.lock.json paket.lock pdm.lock pipfile.lock pixi.lock pnpm-lock.yaml podfile.lock poetry.lock
    pubspec.lock pylock.toml renv.lock stack.yaml.lock uv.lock yarn.lock
""")
_VENDOR_FOLDERS = _set(
    "vendor _vendor vendored node_modules bower_components third_party third-party thirdparty site-packages"
)
_MINIFIED = _set(".min.js .min.mjs .min.cjs .min.css -min.js .bundle.js .bundle.mjs .bundle.css .map")
_GENERATED = _set("""
    .pb.go .pb.gw.go .pb.cc .pb.h .pb.swift .pb.dart _pb2.py _pb2.pyi _pb2_grpc.py _pb.js _pb.d.ts _pb.rb
    .g.dart .freezed.dart .g.cs .designer.cs .generated.cs .generated.ts .generated.js _generated.go .gen.go
""")
_MIGRATION_FOLDERS = _set("migrations migration migrate post_migrate alembic flyway liquibase")
_SECRET_FILES = _set("""
    .envrc .netrc _netrc .pgpass .pypirc .htpasswd .git-credentials .dockercfg .s3cfg .vault-token kubeconfig
    id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk credentials.json service-account.json
    secring.gpg
""")
_SECRET_ENDINGS = _set("""
    .key .p8 .p12 .pfx .pkcs12 .ppk .jks .jceks .keystore .keytab .kdbx .tfstate .tfstate.backup
    /.aws/credentials /.docker/config.json /.kube/config /.cargo/credentials.toml /.gem/credentials
""")
_SAMPLE_WORDS = _set("example examples sample template tmpl tpl dist defaults schema")
_PUBLIC_WORDS = _set("ca cacert cacerts cert certs certificate chain fullchain crt csr crl pub public pubkey")
_SENSITIVE_WORDS = _set("""
    acl acls auth authenticate authentication authenticator authn authorisation authorization authorize
    authorizer authz cipher ciphers credential credentials crypt crypto cryptography csrf decrypt decryption
    encrypt encryption iam jwt keychain keyring keystore ldap login mfa oauth oidc passwd password passwords
    permission permissions rbac saml secret secrets security ssl sso sudoers tls totp webauthn
""")
_AGENT_GUIDES = _set("agents.md claude.md")
_REVIEW_RULES = _AGENT_GUIDES | _set(".reviewbot.toml review.md .gitattributes codeowners")
OWN_GUIDES = ("REVIEW.md", "AGENTS.md", "CLAUDE.md")
DUO_INSTRUCTIONS = ".gitlab/duo/mr-review-instructions.yaml"
TOOL_GUIDES = (
    DUO_INSTRUCTIONS,
    ".cursor/BUGBOT.md",
    ".claude/CLAUDE.md",
    ".github/copilot-instructions.md",
    ".gitlab/duo/chat-rules.md",
    ".cursorrules",
)
# Folders of rule files, each with how those files' names end.
RULE_FOLDERS = {
    ".claude/rules": (".md",),
    ".cursor/rules": (".mdc", ".md"),
    ".github/instructions": (".instructions.md",),
}
# Each such file and folder, and each folder on the way, since a link could take its place.
_TOOL_RULES = re.compile(
    rf"(?:^|/)(?:(?:{'|'.join(map(re.escape, RULE_FOLDERS))})(?:/|$)"
    rf"|(?:{'|'.join(map(re.escape, TOOL_GUIDES))}|\.(?:claude|cursor|github|gitlab|gitlab/duo))$)",
    re.IGNORECASE,
)
_TEST_FOLDERS = _set("test tests __tests__ __mocks__ __snapshots__ testdata testsuite")
_MANIFESTS = _set("""
    package.json pyproject.toml setup.py setup.cfg cargo.toml pom.xml build.gradle build.gradle.kts build.sbt
    gradle.properties composer.json chart.yaml pubspec.yaml mix.exs deno.json jsr.json directory.build.props
""")
_TOOLING = _set("""
    makefile gnumakefile justfile rakefile gemfile pipfile cmakelists.txt meson.build build.bazel module.bazel
    go.mod go.work tox.ini noxfile.py pytest.ini mypy.ini ruff.toml .ruff.toml .flake8 .pylintrc .editorconfig
    .pre-commit-config.yaml .nvmrc .node-version .python-version .ruby-version .tool-versions mise.toml .npmrc
    pnpm-workspace.yaml turbo.json nx.json lerna.json biome.json rustfmt.toml clippy.toml flake.nix .rspec
""")

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CI = re.compile(
    r"(?:^|/)(?:\.(?:ci|circleci|buildkite|gitlab/ci|gitlab-ci|github/(?:workflows|actions))/|jenkinsfile)"
    r"|(?:gitlab-ci|\.travis|\.drone|(?:azure|bitbucket)-pipelines|cloudbuild|appveyor)[\w.-]{0,40}\.ya?ml$"
)
_TOOLING_NAME = re.compile(
    r"(?:babel|cypress|eslint|jest|karma|next|playwright|postcss|prettier|rollup|svelte|vite|vitest|webpack)"
    r"\.conf|\.(?:babelrc|eslintrc|golangci|mocharc|prettierrc|rubocop|stylelintrc|yarnrc)|rust-toolchain"
    r"|(?:[jt]sconfig|requirements|constraints|taskfile|docker-compose|compose).*\.(?:json|txt|in|ya?ml)$"
    r"|settings\.gradle|dockerfile|containerfile"
)
# Each convention holds only in its own languages: cargo_test.rs and pkg/spec/load.go are product code.
_TEST_PATH = re.compile(
    r"(?:^|/)(?:test_[^/]+\.py|conftest\.py|tests\.(?:py|rs))$"
    r"|_test\.(?:go|py|exs|dart|cc|cpp)$"
    r"|\.(?:test|spec)\.[cm]?[jt]sx?$"
    r"|(?:^|/)spec/.*\.rb$"
    r"|(?:Tests/|(?:^|/)src/[a-z]+Test/).*\.(?:java|kt|scala|groovy|cs|swift|php)$"
    r"|^(?!(?:.*/)?src/)(?:.*/)?e2e/"
)
_PROSE_ENDINGS = (".md", ".mdx", ".markdown", ".rst", ".adoc")
_DOCUMENT_NAME = re.compile(r"(?:readme|contributing|licen[cs]e|authors|changelog|install|usage)(?:\.txt)?")
_RELEASE_NAME = re.compile(
    r"(?:change(?:log|s)|history|news|releases?|release[_-]?notes)(?:[_-][\w.-]{1,20})?\.(?:md|rst|txt|adoc)"
    r"|changelog|changes|news|version(?:\.txt|\.rb)?|_{1,2}version_{0,2}\.py|towncrier\.toml|cliff\.toml"
    r"|\.?(?:releaserc|goreleaser|release-please|release-it|release\.config|bumpversion).*"
    r"|release\.(?:toml|ya?ml)"
)
_NEWS_FOLDERS = _set(".changeset changelog changelogs changelog.d news newsfragments releasenotes")


def _name(path: str) -> str:
    return path.rpartition("/")[2].lower()


def _folders(path: str) -> set[str]:
    return set(path.lower().split("/")[:-1])


def _words(path: str) -> set[str]:
    return {word.lower() for word in _WORDS.findall(path)}


def _ends(path: str, endings: Iterable[str]) -> bool:
    return f"/{path}".lower().endswith(tuple(endings))


def language(path: str) -> str:
    """The tag for a fence that shows this file, or ""."""
    name = _name(path)
    stem, _, extension = name.rpartition(".")
    if not stem and not name.endswith("file"):
        return ""
    return LANGUAGES.get(name) or LANGUAGES.get(extension) or ("dockerfile" if stem == "dockerfile" else "")


def is_code(path: str) -> bool:
    return language(path) in _CODE_TAGS


def is_notebook(path: str) -> bool:
    return _ends(path, (".ipynb",))


def is_lock_file(path: str) -> bool:
    return _name(path) in _LOCK_FILES


def is_vendored(path: str) -> bool:
    return bool(_folders(path) & _VENDOR_FOLDERS) or path.startswith(("Pods/", "ios/Pods/", ".yarn/"))


def is_minified(path: str) -> bool:
    return _ends(path, _MINIFIED)


def is_generated(path: str) -> bool:
    return _ends(path, _GENERATED) or _name(path).startswith("zz_generated") or "dist" in _folders(path)


def is_migration(path: str) -> bool:
    return bool(
        _folders(path) & _MIGRATION_FOLDERS or re.match(r"v[\d._]+__|.*\.(?:up|down)\.sql$", _name(path))
    )


def is_secret_file(path: str) -> bool:
    name = _name(path)
    if name.startswith((".env.", ".env-", ".env_")) or name.endswith(".env"):
        words = _words(path.rpartition("/")[2])
        return not (words & _SAMPLE_WORDS or is_code(path) or name.endswith(".md"))
    if name.endswith((".pem", ".key")):
        words = _words(path.rpartition("/")[2])
        public = words & ({"pub", "public", "pubkey"} if "key" in words else _PUBLIC_WORDS)
        return not public or bool(words & {"private", "priv", "privkey", "secret"})
    return name in _SECRET_FILES or _ends(path, _SECRET_ENDINGS)


def is_sensitive(path: str) -> bool:
    return bool(
        _words(path) & _SENSITIVE_WORDS or is_review_rule(path) or is_ci(path) or is_secret_file(path)
    )


def is_review_rule(path: str) -> bool:
    return _name(path) in _REVIEW_RULES or ".reviewbot" in _folders(path) or bool(_TOOL_RULES.search(path))


def is_ci(path: str) -> bool:
    return bool(_CI.search(path.lower()))


def is_test(path: str) -> bool:
    return "/src/main/" not in f"/{path}" and bool(_TEST_PATH.search(path) or _folders(path) & _TEST_FOLDERS)


def is_product_code(path: str) -> bool:
    return is_code(path) and not is_test(path)


def is_test_data(path: str) -> bool:
    return bool(_folders(path) & {"testdata", "fixtures", "__fixtures__"})


def is_documentation(path: str) -> bool:
    if _ends(path, _PROSE_ENDINGS) or _DOCUMENT_NAME.fullmatch(_name(path)):
        return True
    return bool(_folders(path) & {"doc", "docs", "documentation", "man"}) and not (
        is_code(path) or is_tooling(path)
    )


def is_agent_guide(path: str) -> bool:
    return _name(path) in _AGENT_GUIDES


def is_manifest(path: str) -> bool:
    return _name(path) in _MANIFESTS or _ends(path, (".gemspec", ".podspec", ".nuspec", ".csproj", ".cabal"))


def is_tooling(path: str) -> bool:
    name = _name(path)
    return bool(name in _TOOLING or is_manifest(path) or _TOOLING_NAME.match(name) or is_ci(path))


def is_release(path: str) -> bool:
    fragment = _folders(path) & _NEWS_FOLDERS and not is_code(path)
    return bool(fragment or _RELEASE_NAME.fullmatch(_name(path)))


def is_prose(path: str) -> bool:
    """A folder's name does not show it: db/changelog/ holds migrations, and docs/ may hold a server's settings."""
    name = path.rpartition("/")[2]
    if "." not in name:
        # INSTALL is a document, and `install` a script.
        return name.isupper() and bool(_DOCUMENT_NAME.fullmatch(name.lower()) or is_release(name))
    if _ends(path, (".txt",)):
        installs = is_tooling(path) or _words(path) & {"requirements", "constraints"}
        return not installs and (is_documentation(path) or is_release(path))
    return _ends(path, _PROSE_ENDINGS)


def folder_of(path: str) -> str:
    """With its closing slash. The root is ""."""
    return path[: path.rfind("/") + 1]


def folders_above(files: Iterable[str]) -> set[str]:
    """The root, and each folder above one of the files."""
    return {""} | {path[: at + 1] for path in files for at, char in enumerate(path) if char == "/"}
