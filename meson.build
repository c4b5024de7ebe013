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
  reference = executable('write-reference', 'tools/write_reference.c', dependencies: core)
  foreach form, place : {
    'man': [get_option('mandir') / 'man1', 'whylate.1'],
    'bash': [get_option('datadir') / 'bash-completion/completions', 'whylate.bash'],
    'zsh': [get_option('datadir') / 'zsh/site-functions', '_whylate'],
    'fish': [get_option('datadir') / 'fish/vendor_completions.d', 'whylate.fish'],
  }
    custom_target(form, output: place[1], command: [reference, form], capture: true,
                  install: true, install_dir: place[0])
  endforeach
endif
install_subdir('docs', install_dir: get_option('datadir') / 'doc' / 'whylate', strip_directory: true)
install_data('README.md', 'CHANGELOG.md', 'LICENSE',
             install_dir: get_option('datadir') / 'doc' / 'whylate')

if get_option('fuzzer')
  executable('fuzzer', 'tests/fuzz/fuzzer.c', dependencies: core, link_args: '-fsanitize=fuzzer')
endif

if get_option('unit_tests')
  subdir('tests/unit')
endif
