<app_info>
    <app>
        <name>GetDecics</name>
        <user_friendly_name>Get Decic Fields</user_friendly_name>
        <fraction_done_exact/>
    </app>
@FILES@
@APP_VERSIONS@
</app_info>
