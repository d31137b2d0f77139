"""What `clause pack` does with an application's data files: which it refuses, and what the program sees of them."""

import os
import shutil
import time

from packing import CLAUSE, VM, PackingCase

LIST = 'io:format("~p", [filelib:wildcard("**", code:priv_dir(app))])'


class FilesCase(PackingCase):
    def setUp(self) -> None:
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))

    def application(self, body: str) -> None:
        self.module("app", body, '-include_lib("kernel/include/file.hrl").')
        self.write("app/ebin/app.app", '{application, app, [{vsn, "1"}]}.')
        self.write("app/priv/page", "page")
        self.output(VM, "-e", '{ok, _} = compile:file(app, [{outdir, "app/ebin"}])')

    def packed_files(self, *options: str) -> str:
        self.assertEqual(self.pack(*options, "app"), "")
        return self.output(VM, "out.cbc")


class PrivacyTest(FilesCase):
    def test_a_private_file_or_folder_is_packed_only_on_request(self) -> None:
        self.application(LIST)
        self.write("app/priv/keys/key", "secret")
        for name, mode, message in [("keys/key", 0o600, "owner"), ("keys/key", 0o640, "group"),
                                    ("keys", 0o700, "owner")]:
            path = f"app/priv/{name}"
            (self.folder / path).chmod(mode)
            self.assert_refused(f"{path} is private to its {message}", "app")
            self.assertEqual(self.packed_files("--allow", path), '["keys","keys/key","page"]')
            self.assertEqual(self.packed_files("--exclude", path), '["page"]')
            (self.folder / path).chmod(0o755)
        self.assert_refused("--exclude app/priv/kyes: no such file", "--exclude", "app/priv/kyes", "app")

    def test_a_library_is_held_to_the_same(self) -> None:
        self.application("ok")
        (self.folder / "app/priv/page").chmod(0o600)
        self.module("tool", "app:main([])")
        self.assert_refused("app/priv/page is private", "--lib", ".", "tool.erl")

    def test_a_strict_umask_makes_nothing_special(self) -> None:
        os.umask(0o077)
        self.application(LIST)
        self.assertEqual(self.packed_files(), '["page"]')
        self.assertEqual((self.folder / "out.cbc").stat().st_mode & 0o777, 0o600)

    def test_links_are_followed_only_within_the_folder(self) -> None:
        self.application(LIST)
        (self.folder / "app/priv").rename(self.folder / "data")
        (self.folder / "app/priv").symlink_to("../data")
        for name, target in [("alias", "page"), ("loop", "."), ("dangling", "absent")]:
            (self.folder / "data" / name).symlink_to(target)
        self.assertEqual(self.packed_files(), '["alias","page"]')
        self.write("elsewhere/file", "text")
        (self.folder / "data/out").symlink_to("../elsewhere")
        self.assert_refused(f"data/out is a link to {self.folder.resolve()}/elsewhere, outside priv", "app")
        self.assertEqual(self.packed_files("--allow", "app/priv/out"), '["alias","out","out/file","page"]')
        self.assertEqual(self.packed_files("--exclude", "data/out"), '["alias","page"]')

    def test_packing_again_keeps_who_may_read(self) -> None:
        self.application("ok")
        self.write("out.cbc", "")
        for before, options, after in [(0o640, ["--shebang"], 0o750), (0o700, [], 0o600), (0o664, [], 0o664)]:
            (self.folder / "out.cbc").chmod(before)
            self.pack(*options, "app")
            self.assertEqual((self.folder / "out.cbc").stat().st_mode & 0o777, after)


class FolderTest(FilesCase):
    def test_an_empty_folder_is_kept(self) -> None:
        self.application(LIST + ', io:write(file:list_dir(code:priv_dir(app) ++ "/none"))')
        (self.folder / "app/priv/none").mkdir()
        self.assertEqual(self.packed_files(), '["none","page"]{ok,[]}')


class TimeTest(FilesCase):
    def test_a_time_is_recent_and_follows_the_contents_while_the_bytes_ignore_times(self) -> None:
        self.application('{ok, Info} = file:read_file_info(code:priv_dir(app) ++ "/page", [{time, posix}]),'
                         "io:write(Info#file_info.mtime)")

        def time_of_page(packed_at: int) -> int:
            self.pack("app")
            os.utime(self.folder / "out.cbc", (packed_at, packed_at))
            return int(self.output(VM, "out.cbc"))

        now = int(time.time())
        first = [time_of_page(now), time_of_page(0)]
        self.assertTrue(now - 3600 < first[0] <= now and 0 < first[1] < now, first)
        before = (self.folder / "out.cbc").read_bytes()
        os.utime(self.folder / "app/priv/page", (5, 5))
        self.assertEqual(time_of_page(now), first[0])
        self.assertTrue((self.folder / "out.cbc").read_bytes() == before)
        self.write("app/priv/page", "PAGE")
        self.assertTrue(set(first).isdisjoint([time_of_page(now), time_of_page(0)]))


class ProgramInPrivTest(FilesCase):
    def test_other_programs_can_run_and_read_packed_files(self) -> None:
        self.application("""P = code:priv_dir(app),
            Run = fun(Name, Options) -> Port = open_port(Name, Options), receive {Port, {data, Text}} -> Text end end,
            io:put_chars([Run({spawn_executable, P ++ "/bin/../my tool"}, [{args, [P ++ "/page"]}]),
                          Run({spawn, "\\"" ++ P ++ "/my tool\\" '" ++ P ++ "/page'"}, []),
                          Run({spawn, "sh -c 'cat $PAGE'"}, [{env, [{"PAGE", P ++ "/page"}]}]),
                          os:cmd(P ++ "/cat <" ++ P ++ "/page; cat " ++ P ++ "/page")]),
            try open_port({spawn_executable, P ++ "/page"}, []) catch error:Why -> io:write(Why) end""")
        self.write("app/priv/my tool", '#!/bin/sh\necho "$(cat "$1")!"\n')
        (self.folder / "app/priv/my tool").chmod(0o755)
        shutil.copy(shutil.which("cat"), self.folder / "app/priv/cat")
        self.assertEqual(self.packed_files(), "page!\npage!\npagepagepageeacces")


class CompressionTest(FilesCase):
    def test_a_compressed_file_holds_the_same(self) -> None:
        self.application('P = code:priv_dir(app) ++ "/page", {ok, Text} = file:read_file(P),'
                         "io:write({filelib:file_size(P), erlang:crc32(Text), beam_lib:md5(code:which(app))})")
        self.write("app/priv/page", "page" * 5000)
        plain = self.packed_files()
        size = (self.folder / "out.cbc").stat().st_size
        self.assertEqual((self.packed_files("--compress"), plain[:7]), (plain, "{20000,"))
        self.assertLess((self.folder / "out.cbc").stat().st_size, size)
        self.assertIn("sound", self.output(CLAUSE, "inspect", "--verify", "out.cbc"))


class OwnArchiveTest(FilesCase):
    def test_a_project_extracts_itself_as_its_escript_would(self) -> None:
        self.application("{ok, Sections} = escript:extract(escript:script_name(), []),"
                         "{ok, Files} = zip:extract(proplists:get_value(archive, Sections), [memory]),"
                         'io:put_chars(proplists:get_value("app/priv/page", Files))')
        self.assertEqual(self.packed_files(), "page")


class LibraryBeamTest(FilesCase):
    def test_a_program_that_reads_beam_files_gets_those_of_the_libraries(self) -> None:
        self.application("{ok, {lists, [{imports, [_ | _]}]}} = beam_lib:chunks(code:which(lists), [imports])")
        self.assertEqual(self.packed_files(), "")
        self.assertEqual(self.output(VM, "app.erl"), "")
        size = (self.folder / "out.cbc").stat().st_size
        self.application("ok")
        self.pack("app")
        self.assertLess((self.folder / "out.cbc").stat().st_size, size)
        self.assertIn("sound", self.output(CLAUSE, "inspect", "--verify", "out.cbc"))
