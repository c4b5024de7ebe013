project('whylate', 'c', version: '0.1.0', license: 'MIT', meson_version: '>= 1.0',
        default_options: ['c_std=c17', 'warning_level=2', 'optimization=2', 'debug=true'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64',
  '-DWHYLATE_VERSION="' + meson.project_version() + '"',
  '-Wshadow', '-Wformat=2', '-Wmissing-prototypes', '-Wvla', '-Wno-missing-field-initializers',
  language: 'c')

subdir('viewer')
subdir('src')

whylate = executable('whylate', 'src/cli/main.c', dependencies: core, install: true)

if meson.can_run_host_binaries()
  custom_target('manual', output: 'whylate.1', capture: true,
                command: executable('write-manual', 'tools/write_manual.c', dependencies: core),
                install: true, install_dir: get_option('mandir') / 'man1')
endif
install_subdir('docs', install_dir: get_option('datadir') / 'doc' / 'whylate', strip_directory: true)
install_data('README.md', 'CHANGELOG.md', 'LICENSE',
             install_dir: get_option('datadir') / 'doc' / 'whylate')

if get_option('unit_tests')
  subdir('tests/unit')
endif
