"""Our plugins under the API of QEMU 11.1, with a stand-in for that QEMU."""

import subprocess

import pytest

from tilecore import firmware

# It translates one block, of no instructions, with the callback's arguments in version 7's order.
HOST = """#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
static int block;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(void *, void *), void *data)
{
    call(&block, data);
}
void qemu_plugin_register_vcpu_tb_exec_cb(void) {}
size_t qemu_plugin_tb_n_insns(void *given)
{
    puts(given == &block ? "the block" : "something else");
    return 0;
}
int main(int argc, char **argv)
{
    void *plugin = dlopen(argv[1], RTLD_LAZY);
    int (*install)(uint64_t, void *, int, char **) = dlsym(plugin, "qemu_plugin_install");
    printf("version %d\\n", *(int *)dlsym(plugin, "qemu_plugin_version"));
    struct { const char *target; int api[2]; _Bool is_system; int harts[2]; } info = {
        "riscv64", {7, 7}, 1, {1, 1}};
    return install(1, &info, 1, argv + 2);
}
"""


@pytest.mark.parametrize(("version", "api"), [("10.2.2", 4), ("11.0.1", 4), ("11.1.0", 7)])
def test_the_api_follows_qemus_version(tmp_path, version, api):
    qemu = tmp_path / "qemu"
    qemu.write_text(f"#!/bin/sh\necho 'QEMU emulator version {version} (Debian 1:{version})'\n")
    qemu.chmod(0o755)
    built = firmware.make("plugin", {"PLUGIN": "regions", "QEMU64": qemu})
    assert built.endswith(f"/regions-{api}.so\n")


@pytest.mark.parametrize("name", ["regions", "misses", "segments", "check"])
def test_a_plugin_speaks_version_7(tmp_path, monkeypatch, name):
    monkeypatch.setenv("PLUGIN_API", "7")
    host = tmp_path / "host"
    subprocess.run(
        ["cc", "-xc", "-", "-rdynamic", "-ldl", "-o", host], input=HOST.encode(), check=True
    )
    printed = subprocess.check_output([host, firmware.plugin(name), f"dir={tmp_path}"], text=True)
    assert printed == "version 7\nthe block\n"
