project('whylate', 'c', version: '0.2.0', license: 'MIT', meson_version: '>= 1.0',
        default_options: ['c_std=c17', 'warning_level=2', 'optimization=3', 'debug=true'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64',
  '-DWHYLATE_VERSION="' + meson.project_version() + '"',
  '-Wshadow', '-Wformat=2', '-Wmissing-prototypes', '-Wvla', '-Wno-missing-field-initializers',
  language: 'c')

is_static = get_option('static')
archive = dependency('libarchive', required: get_option('archives'), static: is_static)
httpd = dependency('libmicrohttpd', required: get_option('server').disable_auto_if(is_static),
                   static: is_static)
tracefs = dependency('libtracefs', required: get_option('record'), static: is_static,
                     include_type: 'system')
add_project_arguments('-DIS_STATIC=@0@'.format(is_static.to_int()),
                      '-DHAS_RECORD=@0@'.format(tracefs.found().to_int()),
                      '-DHAS_SERVER=@0@'.format(httpd.found().to_int()), language: 'c')
summary({'archives': archive.found(), 'record': tracefs.found(), 'server': httpd.found()},
        section: 'Features', bool_yn: true)

subdir('viewer')
subdir('src')

whylate = executable('whylate', 'src/cli/main.c', dependencies: core, install: true,
                     link_args: is_static ? ['-static'] : [])

if meson.can_run_host_binaries() and not is_static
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
