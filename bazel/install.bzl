"""Rules that gather the files of an installation."""

def _static_archive_impl(ctx):
    linking = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])
    objects = [
        file
        for linker_input in linking.linking_context.linker_inputs.to_list()
        for library in linker_input.libraries
        for file in library.pic_objects
    ]
    archive = ctx.actions.declare_file("lib%s.a" % ctx.label.name)
    ctx.actions.run(
        executable = "/usr/lib/llvm-22/bin/llvm-ar",
        arguments = [ctx.actions.args().add("qcsD").add(archive).add_all(objects)],
        inputs = objects,
        outputs = [archive],
        mnemonic = "StaticArchive",
    )
    return [DefaultInfo(files = depset([archive]))]

static_archive = rule(
    implementation = _static_archive_impl,
    attrs = {"deps": attr.label_list(providers = [CcInfo])},
    doc = "Makes libNAME.a of some libraries and all that they depend on in this project.",
)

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
