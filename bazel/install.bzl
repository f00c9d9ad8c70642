"""The rules that gather the files of an installation."""

def _install_tree_impl(ctx):
    tree = ctx.actions.declare_directory(ctx.label.name)
    arguments = ctx.actions.args()
    for target, folder in ctx.attr.files.items():
        for file in target.files.to_list():
            arguments.add(file).add("%s/%s/%s" % (tree.path, folder, file.basename))
    for target, path in ctx.attr.renamed.items():
        arguments.add_all(target.files).add("%s/%s" % (tree.path, path))
    for file in ctx.files.headers:
        arguments.add(file).add("%s/include/tir/%s" % (tree.path, file.short_path))
    ctx.actions.run_shell(
        command = 'while (($#)); do install -D "$1" "$2" || exit; shift 2; done',
        arguments = [arguments],
        inputs = ctx.files.files + ctx.files.renamed + ctx.files.headers,
        outputs = [tree],
        # Copying is quicker than the disk cache, which a copy of every build would swell.
        execution_requirements = {"no-cache": ""},
        use_default_shell_env = True,
        mnemonic = "InstallTree",
    )
    return [DefaultInfo(files = depset([tree]))]

install_tree = rule(
    implementation = _install_tree_impl,
    attrs = {
        "files": attr.label_keyed_string_dict(
            allow_files = True,
            doc = "Maps each target to the subfolder that its files go to.",
        ),
        "headers": attr.label_list(
            allow_files = True,
            doc = "Files that go to include/tir, under their path in the repository.",
        ),
        "renamed": attr.label_keyed_string_dict(
            allow_files = True,
            doc = "Maps each file to its whole path.",
        ),
    },
    doc = "Makes the folder NAME.",
)

def _chosen_headers_impl(ctx):
    headers = ctx.attr.library[CcInfo].compilation_context.headers.to_list()
    by_path = {header.short_path: header for header in headers}
    for path in ctx.attr.paths:
        if path not in by_path:
            fail("%s is no header of %s or of what it depends on" % (path, ctx.attr.library.label))
    return [DefaultInfo(files = depset([by_path[path] for path in ctx.attr.paths]))]

chosen_headers = rule(
    implementation = _chosen_headers_impl,
    attrs = {"library": attr.label(providers = [CcInfo]), "paths": attr.string_list()},
    doc = "Picks headers, written or generated, from a library and all that it depends on.",
)
