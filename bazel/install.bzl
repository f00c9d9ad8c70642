"""The rule that gathers the files of an installation."""

def _install_tree_impl(ctx):
    tree = ctx.actions.declare_directory(ctx.label.name)
    arguments = ctx.actions.args()
    for target, folder in ctx.attr.files.items():
        for file in target.files.to_list():
            arguments.add(file).add("%s/%s/%s" % (tree.path, folder, file.basename))
    ctx.actions.run_shell(
        command = 'while (($#)); do install -D "$1" "$2" || exit; shift 2; done',
        arguments = [arguments],
        inputs = ctx.files.files,
        outputs = [tree],
        # Copying is quicker than the disk cache, which a copy of every build would swell.
        execution_requirements = {"no-cache": ""},
        use_default_shell_env = True,
        mnemonic = "InstallTree",
    )
    return [DefaultInfo(files = depset([tree]))]

install_tree = rule(
    implementation = _install_tree_impl,
    attrs = {"files": attr.label_keyed_string_dict(allow_files = True)},
    doc = "Makes the folder NAME. `files` maps each target to the subfolder that its files go to.",
)
