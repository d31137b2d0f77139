"""Gets OTP's suites from Debian's source package of Erlang, and compiles them."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
APPLICATIONS = {"emulator": "erts/emulator/test"} | {
    name: f"lib/{name}/test" for name in ("stdlib", "kernel", "compiler", "crypto", "ssl", "ssh", "mnesia")}
# Debian 13 has OTP 27, whose suites fit OTP 29's libraries better than those of Debian 12's OTP 25.
DEBIAN_RELEASE = "trixie"
# OTP's idle schedulers spin, which slows a busy machine.
NO_SPINNING = "+sbwt none +sbwtdcpu none +sbwtdio none"
PRIVATE_HOOK = re.compile(
    rb"erts_debug(?=[:,]\s*(?:[gs]et_internal_state|copy_shared))|erts_internal(?=:map_to_tuple_keys|:term_type)|"
    rb"erl_ddll(?=:try_load\(Path, echo_drv)")
# Carriers of distribution that the suites take from kernel's examples.
CARRIERS = [f"lib/kernel/examples/{name}/src/{name}.erl" for name in ("gen_tcp_dist", "erl_uds_dist")]
# What is changed in the copy of the suites: the private hooks, and what OTP 29 no longer takes.
REPLACEMENTS = {
    PRIVATE_HOOK: b"private_hooks",
    re.compile(rb"^-compile\(r2[0-6]\)\.", re.MULTILINE): b"",
    re.compile(rb"^-record\(sslsocket,.*", re.MULTILINE): b'-include_lib("ssl/src/ssl_api.hrl").',
    # The few cases that read this field then compile, and fail on both runtimes.
    re.compile(rb"#sslsocket\{pid\b"): b"#sslsocket{listener_config",
}


@dataclass(frozen=True)
class Suite:
    application: str
    module: str

    def __str__(self) -> str:
        return f"{self.application}/{self.module.removesuffix('_SUITE')}"


def download(folder: Path) -> Path:
    """Returns the package's archive. apt gets lists of its own, so the system's stay as they are."""
    pattern = "erlang_*.orig.tar.*"
    if not any(folder.glob(pattern)):
        mirrors = subprocess.check_output(
            ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"], text=True).split()
        if not mirrors:
            raise SystemExit("apt knows no mirror of Debian; run apt-get update")
        with tempfile.TemporaryDirectory() as state:
            Path(state).chmod(0o755)  # apt downloads as a user of its own.
            for name in ("lists/partial", "parts"):
                Path(state, name).mkdir(parents=True)
            Path(state, "sources.list").write_text(
                f"deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirrors[0]} "
                f"{DEBIAN_RELEASE} main\n")
            apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={state}/sources.list", f"-oDir::Cache={state}",
                   f"-oDir::Etc::SourceParts={state}/parts", f"-oDir::State::Lists={state}/lists"]
            subprocess.run([*apt, "update"], check=True)
            subprocess.run([*apt, "source", "--download-only", "erlang"], cwd=folder, check=True)
    return max(folder.glob(pattern))


def adapt(source: Path) -> None:
    text = source.read_bytes()
    for pattern, replacement in REPLACEMENTS.items():
        text = pattern.sub(replacement, text)
    source.write_bytes(text)


def unpack(folder: Path) -> None:
    """Leaves each application's suites in `folder`/suites/NAME_test, with ERTS's private hooks neutralised."""
    if (folder / "suites").exists():
        return
    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        staging = Path(temporary, "suites")
        staging.mkdir()
        wanted = [f"*/{path}" for path in [*APPLICATIONS.values(), *CARRIERS]]
        subprocess.run(["tar", "--extract", "--file", download(folder), "--directory", temporary, "--wildcards",
                        "--strip-components=1", *wanted], check=True)
        for carrier in CARRIERS:
            shutil.copy(Path(temporary, carrier), staging)
        for application, path in APPLICATIONS.items():
            Path(temporary, path).rename(staging / f"{application}_test")
        for source in [*staging.glob("*/*.erl"), staging / "emulator_test/distribution_SUITE_data/run.erl"]:
            adapt(source)
        staging.rename(folder / "suites")


def test_folder(folder: Path, application: str) -> Path:
    return folder / "suites" / f"{application}_test"


def list_suites(folder: Path) -> list[Suite]:
    return [Suite(application, source.stem) for application in APPLICATIONS
            for source in sorted(test_folder(folder, application).glob("*_SUITE.erl"))]


def compile_support(folder: Path, otp: Path) -> None:
    support = folder / "support"
    support.mkdir(exist_ok=True)
    for warnings, sources in (("-Werror", HERE), ("-W0", folder / "suites")):
        for source in sources.glob("*.erl"):
            beam = support / f"{source.stem}.beam"
            if not beam.exists() or beam.stat().st_mtime < source.stat().st_mtime:
                subprocess.run([otp / "erlc", warnings, "-o", support, source], check=True)


def build_data(data: Path, otp: Path) -> None:
    """Builds a suite's NIF libraries and programs, once. Without its drivers, their cases fail on both runtimes."""
    template, makefile = data / "Makefile.src", data / "Makefile"
    if not template.exists() or makefile.exists():
        return
    headers = f"{otp.parent}/lib/erlang/usr/include"
    flags = f"-O1 -w -I{headers}"
    values = {"dll": ".so", "obj": ".o", "EMULATOR": "beam", "CC": "cc", "LD": "cc", "CFLAGS": flags,
              "erl_include": headers, "erl_name": "erl", "DEFS": "-DHAVE_STRERROR",
              "SHLIB_RULES": f"%.so: %.c\n\tcc -shared -fPIC {flags} -o $@ $<\n"}
    rules = re.sub(r"\w+_drv@dll@", "", template.read_text())
    makefile.write_text(re.sub(r"@(\w+)@", lambda name: values.get(name[1], ""), rules))
    subprocess.run(["make", "--silent", "--keep-going"], cwd=data, env=os.environ | {"PATH": f"{otp}:/usr/bin:/bin"})


def compile_suite(folder: Path, otp: Path, suite: Suite) -> bool:
    """Compiles a suite and the helper modules that it names, unless that is done. False if OTP refuses the suite."""
    tests = test_folder(folder, suite.application)
    modules = {source.stem for source in tests.glob("*.erl")}
    needed, unread = {suite.module}, [suite.module]
    while unread:
        words = set(re.findall(r"\w+", (tests / f"{unread.pop()}.erl").read_text(errors="replace")))
        helpers = {name for name in (words & modules) - needed if not name.endswith("_SUITE")}
        needed |= helpers
        unread += helpers
    libraries = otp.parent / "lib/erlang/lib"
    includes = [f"-I{library / part}" for name in ("kernel", suite.application)
                for library in libraries.glob(f"{name}-*") for part in ("include", "src")]
    # Without compr_assign, OTP 29 refuses a whole suite for one match among a comprehension's filters.
    erlc = [str(otp / "erlc"), "-W0", "+debug_info", "-enable-feature", "compr_assign", *includes]
    for module in sorted(needed):
        if not (tests / f"{module}.beam").exists():
            subprocess.run([*erlc, f"{module}.erl"], cwd=tests, env=os.environ | {"ERL_AFLAGS": NO_SPINNING})
    build_data(tests / f"{suite.module}_data", otp)
    return (tests / f"{suite.module}.beam").exists()
