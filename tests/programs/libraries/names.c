/* ISO C reserves none of these names. */
int daemon;
void set_daemon(int value)
{
    daemon = value;
}
int get_daemon(void)
{
    return daemon;
}
