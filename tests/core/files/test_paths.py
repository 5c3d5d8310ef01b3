import os
import subprocess

import pytest

from reviewbot.core.files import paths
from reviewbot.core.files.attributes import read_attributes

CASES = [
    (paths.is_lock_file, "a/Cargo.lock go.sum pnpm-lock.yaml", "lock.py db.lock go.mod"),
    (paths.is_vendored, "vendor/a.go a/node_modules/b.js", "vendor.py vendors/a.py"),
    (paths.is_minified, "a.min.js a.bundle.js a.js.map", "admin.js map.js"),
    (paths.is_generated, "a.pb.go a_pb2.py", "generator.py generated/a.py"),
    (paths.is_migration, "db/migrate/1_a.rb a/migrations/b.py V1_2__a.sql 1.up.sql", "migrate.py"),
    (
        paths.is_secret_file,
        ".env a/.env.production prod.env id_rsa a/server.key ca-key.pem privkey.pem a.p12 .netrc"
        " .aws/credentials",
        ".env.example .env.local.sample id_rsa.pub cert.pem public_key.pem a.crt secrets.py env.py .env.d.ts",
    ),
    (
        paths.is_sensitive,
        "auth/a.py src/OAuth2Client.ts JWTParser.java userPermissions.js .gitlab-ci.yml"
        " .github/workflows/a.yml"
        " .reviewbot.toml .reviewbot/a.md a/AGENTS.md REVIEW.md a/.gitattributes CODEOWNERS",
        "author.py AUTHORS tokenizer.rs secretary.go README.md",
    ),
    (
        paths.is_test,
        "tests/a.py a_test.go a.spec.ts a.test.mjs src/test/UserTest.java test_a.py app/tests.py src/a/tests.rs"
        " spec/models/a_spec.rb Shop.Tests/Cart.cs ShopTests/Cart.swift src/androidTest/A.kt e2e/a.ts",
        "latest.py Contest.java ops/cargo_test.rs commands/test.rs crate_spec.rs commands/test.py"
        " test_runner.go create-test.js pkg/spec/load.go spec/openapi.yaml lib/gem_spec.rb"
        " app/src/main/java/LabTest.java src/main/java/lab/test/Order.java app/Models/BloodTest.php"
        " app/models/ab_test.rb src/e2e/keys.ts",
    ),
    (paths.is_documentation, "README a.md docs/a.txt", "docs/conf.py requirements.txt"),
    (paths.is_code, "a.py a.sh a.sql a.tf a.j2 Dockerfile Makefile", "a.md a.json a.png go"),
    (paths.is_agent_guide, "AGENTS.md a/CLAUDE.md", "agents.py"),
    (paths.is_tooling, "Makefile package.json vite.config.ts .gitlab-ci.yml tsconfig.json", "src/config.ts"),
    (paths.is_manifest, "a/package.json Cargo.toml a.gemspec", "package-lock.json"),
    (paths.is_release, "CHANGELOG.md news/1.bugfix.rst VERSION .goreleaser.yml", "news/views.py history.py"),
]


@pytest.mark.parametrize(("predicate", "yes", "no"), CASES, ids=[case[0].__name__ for case in CASES])
def test_predicates(predicate, yes, no):
    assert list(filter(predicate, f"{yes} {no}".split())) == yes.split()


def test_language():
    names = ["a/b.PY", "Dockerfile.dev", "a.yml", "a.unknown", "c"]
    assert list(map(paths.language, names)) == ["python", "dockerfile", "yaml", "", ""]


ATTRIBUTES = {
    "sub/.gitattributes": "*.js -linguist-generated\r\n/top.c linguist-vendored\nb.js !linguist-generated\n",
    ".gitattributes": """
[attr]made linguist-generated
*.js linguist-generated
own.js linguist-generated=false
lib/** linguist-vendored=true
folder linguist-vendored
slash/ linguist-vendored
"a b\\303\\251.c" gitlab-generated
*.m made
!*.c linguist-generated
*.h linguist-generated b@d
[a linguist-generated
#x linguist-generated
""",
}
NAMES = "a.js own.js sub/a.js sub/b.js sub/top.c sub/x/top.c top.c lib/a/b.c folder/a slash/a a.m a.h #x"


def test_attributes_agree_with_git(tmp_path):
    def git(*arguments):
        environment = {"PATH": os.environ["PATH"], "GIT_ATTR_NOSYSTEM": "1"}
        result = subprocess.run(
            ["git", *arguments], cwd=tmp_path, env=environment, capture_output=True, check=True
        )
        return result.stdout.split()[-1] in (b"set", b"true")

    def expected(name):
        if any(git("check-attr", f"{tool}-generated", "--", name) for tool in ("linguist", "gitlab")):
            return "generated"
        return "vendored" if git("check-attr", "linguist-vendored", "--", name) else None

    git("init")
    (tmp_path / "sub").mkdir()
    for name, text in ATTRIBUTES.items():
        (tmp_path / name).write_text(text)
    attributes = read_attributes(ATTRIBUTES)

    def classify(name):
        return (
            "generated" if attributes(name).generated else "vendored" if attributes(name).vendored else None
        )

    answers = {name: classify(name) for name in [*NAMES.split(), "a bé.c"]}
    assert answers == {name: expected(name) for name in answers}
    assert set(answers.values()) == {"generated", "vendored", None}
