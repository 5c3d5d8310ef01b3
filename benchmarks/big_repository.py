"""Makes up source files, and a repository with a great many of them."""

import random
import subprocess

WORDS = "order invoice total price customer ledger account balance stock parcel route batch".split()  # noqa: SIM905


def function(chance):
    one, two, three = chance.sample(WORDS, 3)
    return (
        f"def {one}_{two}_{chance.randrange(10**6)}({one}, {three}):\n"
        f'    """Returns the {two} of each {one} in this {three}."""\n'
        f"    found = [item.{two} for item in {one} if item.{three} == {three}]\n"
        f"    if len(found) > {chance.randrange(1000)}:\n"
        f'        raise ValueError("too many of {two}")\n'
        "    return found\n\n\n"
    )


def source(seed, functions):
    chance = random.Random(seed)
    return "".join(function(chance) for _ in range(functions))


def path_of(number):
    return f"services/part_{number // 1000}/package_{number // 20 % 50}/module_{number}.py"


def build(git_dir, files, commits):
    """A bare repository whose main has `commits` commits. Files average 4 kB, and one is a secret."""
    chance = random.Random(0)
    pool = [function(chance) for _ in range(5_000)]

    def module(number):
        functions = chance.choices(pool, k=1 + int(chance.expovariate(1 / 14)))
        opening = f"# Module {number}\ndef start_{number}(order):\n    return order\n\n\n"
        return _entry(path_of(number), opening + "".join(functions))

    subprocess.run(["git", "init", "-q", "--bare", git_dir], check=True)
    command = ["git", "-C", git_dir, "-c", "pack.compression=1", "fast-import", "--quiet", "--depth=0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as importer:
        for commit in range(commits):
            importer.stdin.write(b"commit refs/heads/main\ncommitter a <a@b> %d +0000\ndata 0\n" % commit)
            importer.stdin.writelines(map(module, [chance.randrange(files)] if commit else range(files)))
        importer.stdin.write(_entry("deploy/.env", "DATABASE_PASSWORD=made-up\n"))
    if importer.returncode:
        raise RuntimeError("git fast-import failed")


def _entry(path, content):
    return f"M 100644 inline {path}\ndata {len(content)}\n{content}\n".encode()
