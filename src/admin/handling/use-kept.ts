import { useSessionStorage, type UseStorageReturnValue } from '@mantine/hooks';
import { useStaff } from '../shell/staff.ts';

/** What someone typed, kept for them in this tab across a refresh or a new sign-in. */
export function useKept<Value>(name: string, defaultValue: Value): UseStorageReturnValue<Value> {
  return useSessionStorage({ key: `quietus/${useStaff().id}/${name}`, defaultValue, getInitialValueInEffect: false });
}
