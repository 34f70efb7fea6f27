    <app_version>
        <app_name>GetDecics</app_name>
        <version_num>@VERSION_NUM@</version_num>
        <platform>@PLATFORM@</platform>
        <plan_class>getdecics_@CLASS@</plan_class>
        <api_version>@API_VERSION@</api_version>
        <avg_ncpus>1</avg_ncpus>
        <cmdline>--backend @BACKEND@</cmdline>
@COPROC@
        <file_ref>
            <file_name>@PROGRAM@</file_name>
            <main_program/>
        </file_ref>
@FILES@
    </app_version>
